// Runs the model as the command line asks.

#pragma once

#include "runtime/main/Bindings.h"

namespace tfaot::runtime {

/// Reads the inputs, calls the model, and reports or writes the outputs.
tfaot_status runModel(const Options &options, const Bindings &bindings, Error &error);

} // namespace tfaot::runtime
