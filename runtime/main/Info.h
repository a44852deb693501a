// What the executable says without running the model.

#pragma once

#include "runtime/include/tfaot.h"
#include "runtime/main/formats/Printer.h"

namespace tfaot::runtime {

// These return false if memory ran out.
bool printHelp(Printer &printer, const char *programName);
bool printModel(Printer &printer);
bool writeModel(JsonWriter &json);
bool printDevices(Printer &printer);
bool writeDevices(JsonWriter &json);

template <typename Visitor>
bool forEachDevice(Visitor visit) {
  auto callVisit = [](void *context, const tfaot_device_info *device) {
    (*static_cast<Visitor *>(context))(*device);
  };
  return tfaot_list_devices(callVisit, &visit) == TFAOT_OK;
}

} // namespace tfaot::runtime
