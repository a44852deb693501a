// Runs the model as the command line asks.

#pragma once

#include "runtime/include/tfaot.h"
#include "runtime/main/Options.h"

namespace tfaot::runtime {

/// Reads the inputs, calls the model, and reports or writes the outputs.
tfaot_status runModel(const Options &options, Error &error);

} // namespace tfaot::runtime
