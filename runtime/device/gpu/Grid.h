// The grid of a launch, which is the same on every GPU.

#pragma once

#include "runtime/abi/Manifest_generated.h"
#include "runtime/abi/Program.h"

#include <optional>

namespace tfaot::runtime {

/// The largest offset or index of that width. Kernels take them as signed.
constexpr int64_t maxIndex(unsigned indexBits) { return INT64_MAX >> (64 - indexBits); }

/// Counts the work-items of a launch: a group for each tile. Returns nothing if they, or an extent
/// padded to whole tiles, would be more than `limit`.
inline std::optional<int64_t> countWorkItems(const manifest::KernelLaunch &launch,
                                             const tfaot_launch_size &size, int64_t limit) {
  int64_t items = launch.group_size();
  for (uint32_t axis = 0; axis < std::size(size.extents); ++axis) {
    int64_t tile = launch.tile()->Get(axis);
    int64_t tiles = (size.extents[axis] - 1) / tile + 1;
    if (tiles > limit / tile || tiles > limit / items)
      return std::nullopt;
    items *= tiles;
  }
  return items;
}

} // namespace tfaot::runtime
