// Packs a GEMM's right operand for the microkernel at run time, if it was not packed when
// compiling.

#pragma once

#include "dialects/expr/Nests.h"
#include "targets/cpu/Strip.h"

namespace tfaot {

/// Whether the operand lies along the reduction, as attention's keys do, so that reading along the
/// columns would gather.
bool isRightTransposed(prim::ContractOp op);

/// Writes `depth` rows of the strip to `to`, for the terms from `reduced` on along its last axis.
void packRight(prim::ContractOp op, const CpuKernel &kernel, const Index &batch, const Strip &strip,
               Indices reduced, const Index &depth, const Pointer &to);

} // namespace tfaot
