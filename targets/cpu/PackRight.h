// Packs a GEMM's right operand for the microkernel at run time, if it was not packed when
// compiling.

#pragma once

#include "dialects/expr/Nests.h"
#include "targets/cpu/Strip.h"

namespace tfaot {

/// Writes `depth` rows of the strip to `to`, for the terms from `reduced` on along its last axis.
void packRight(prim::ContractOp op, const CpuKernel &kernel, const Index &batch, const Strip &strip,
               Indices reduced, const Index &depth, const Pointer &to);

} // namespace tfaot
