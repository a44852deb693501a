#pragma once

#include "test/simulators/common/Counts.h"
#include "test/simulators/cuda/ptx/Warp.h"

namespace tfaot::simulator::ptx {

/// Global memory moves in sectors.
constexpr unsigned segmentBytes = 32;

/// What the counts say of a launch, with an instruction for each step.
LaunchFacts factsOf(const Launch &launch);

} // namespace tfaot::simulator::ptx
