// Copies the left operand of a contraction with `quads` into rows of bytes.

#pragma once

#include "targets/cpu/Schedules.h"

namespace tfaot {

/// Writes all the terms of the row with these parallel indices, one after the other.
void im2col(prim::ContractOp op, const CpuKernel &kernel, const Shape &row, const Pointer &to);

} // namespace tfaot
