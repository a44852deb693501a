#pragma once

#include "targets/gpu/ChooseTile.h"
#include "targets/kernel/SlidingWindow.h"

namespace tfaot {

/// F(2 x 2, 3 x 3). The 36 points of the next larger one would not fit in a group's registers.
constexpr int64_t kWinogradPoints = 16;
/// The channels in a step: with 32 patches or columns, one for each item to transform.
constexpr int64_t kWinogradDepth = 8;

std::optional<SlidingWindow> winogradWindowOf(prim::ContractOp op);
/// The images, and the patches of 2 x 2 outputs down and across each.
Shape winogradGrid(const SlidingWindow &window);

Launch scheduleWinograd(prim::ContractOp op, Emitter &emitter, const TileChoice &choice);

} // namespace tfaot
