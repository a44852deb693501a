// What the executable says without running the model.

#pragma once

#include "runtime/include/tfaot.h"
#include "runtime/main/Printer.h"

namespace tfaot::runtime {

void printHelp(Printer &printer, const char *programName);

void printModel(Printer &printer);
void writeModel(JsonWriter &json);

// These return false if memory ran out.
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
