// A right operand that is not a constant is laid out for the microkernel as a kernel runs.

#pragma once

#include "dialects/expr/Nests.h"
#include "targets/cpu/Strip.h"

namespace tfaot {

/// Writes `depth` rows of the strip to `to`, for the terms from `reduced` on along its last axis.
void packRight(prim::ContractOp op, const CpuKernel &kernel, const Index &batch, const Strip &strip,
               Indices reduced, const Index &depth, const Pointer &to);

} // namespace tfaot
