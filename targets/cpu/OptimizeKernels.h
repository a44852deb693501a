#pragma once

#include "targets/llvm/Backend.h"

namespace tfaot {

/// Runs the few LLVM passes that scheduled kernels gain from, and has `backend` skip those that
/// they lose by. The kernels are as fast as after -O2, which takes half as long again.
void optimizeKernels(llvm::Module &kernels, Backend &backend);

} // namespace tfaot
