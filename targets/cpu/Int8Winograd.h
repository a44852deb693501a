// Winograd's F(2, 3) for bytes, along one axis of a convolution. It is exact, and saves a third of
// the products. Its operands need 10 bits, so it is for CPUs that multiply 16-bit numbers anyway.

#pragma once

#include "targets/cpu/Schedules.h"

namespace tfaot {

/// How many pairs of neighbouring outputs there are, if the algorithm applies.
std::optional<Index> countWinogradPairs(prim::ContractOp op);

/// Whether a CPU can run it, with vectors of so many words.
bool runsInt8Winograd(prim::ContractOp op, const CpuTarget &target, int64_t lanes);

void scheduleInt8Winograd(prim::ContractOp op, codegen::CpuInt8GemmAttr config,
                          const CpuKernel &kernel);

} // namespace tfaot
