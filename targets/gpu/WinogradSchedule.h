#pragma once

#include "targets/kernel/SlidingWindow.h"

namespace tfaot {

std::optional<SlidingWindow> winogradWindowOf(prim::ContractOp op);
/// The images, and the patches of 2 x 2 outputs down and across each.
Shape winogradGrid(const SlidingWindow &window);

} // namespace tfaot
