#pragma once

#include "test/simulators/common/DeviceMemory.h"
#include "test/simulators/hsa/api/Agents.h"

#include <span>

namespace tfaot::simulator::hsa {

void addPools(const Agent &agent);

/// A copy of `bytes` in the memory of `agent`, which ROCr keeps for itself.
Block &place(const Agent &agent, std::span<const uint8_t> bytes);

/// The agent whose pool `pointer` lies in, or null.
const Agent *ownerOf(const void *pointer);

/// From now on, accesses are those of `agent`.
void accessAs(const Agent &agent);

} // namespace tfaot::simulator::hsa
