#pragma once

#include "targets/cpu/WinogradTiling.h"

namespace tfaot {

void scheduleWinograd(prim::ContractOp op, const CpuKernel &kernel, const SlidingWindow &window,
                      const WinogradTiling &tiling);

} // namespace tfaot
