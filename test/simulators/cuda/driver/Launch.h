// A launch, which a stream or a graph holds.

#pragma once

#include "test/simulators/cuda/driver/Driver.h"

#include <optional>

namespace tfaot::simulator::cuda {

/// Checks a launch and copies its arguments. Returns nothing if its function is unknown. `caller`
/// names the API function in violations.
std::optional<Work> prepareLaunch(const Device &device, const CUDA_KERNEL_NODE_PARAMS_v1 &call,
                                  const char *caller);

} // namespace tfaot::simulator::cuda
