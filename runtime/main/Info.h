// What the executable says without running the model.

#pragma once

#include "runtime/main/Printer.h"

namespace tfaot::runtime {

void printHelp(Printer &printer, const char *programName);

void printModel(Printer &printer);
void writeModel(JsonWriter &json);

// These return false if memory ran out.
bool printDevices(Printer &printer);
bool writeDevices(JsonWriter &json);

} // namespace tfaot::runtime
