#pragma once

#include "compiler/Pipeline.h"

namespace tfaot {

/// Runs the model on the inputs at `path`, and fills in the ranges of `options.quantize`. It notes
/// each output's error against float32, and the layers that cause most of it.
llvm::Error calibrate(llvm::StringRef path, CompileOptions &options, Reporter &reporter);

} // namespace tfaot
