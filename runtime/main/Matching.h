// Bipartite matching, for where only a unique answer will do.

#pragma once

#include "runtime/os/Array.h"

#include <span>

namespace tfaot::runtime {

/// Gives each taker a source that fits it. `fits` has a row of sources for each taker, and a source
/// serves as many takers as its capacity says. Returns false unless there is exactly one way.
bool matchUniquely(std::span<const bool> fits, std::span<size_t> capacities,
                   std::span<size_t> sourceOfTaker);

} // namespace tfaot::runtime
