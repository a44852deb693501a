#pragma once

#include "test/simulators/common/Counts.h"

namespace tfaot::simulator {

/// Which instructions are in the outermost loop that issued the most multiply-adds. None are if no
/// loop issued any. It follows the jumps that were taken, so the layout of blocks does not matter.
std::vector<bool> findMainLoop(std::span<const InstructionFacts> instructions,
                               std::span<const Tally> tallies);

} // namespace tfaot::simulator
