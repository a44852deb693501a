// The tiles that a contraction may take, and the cost model that chooses among them.

#pragma once

#include "targets/gpu/GpuKernel.h"
#include "targets/gpu/Tile.h"

namespace tfaot {

/// How an operand is copied to its panel.
struct Staging {
  Panel panel;
  /// The neighbouring elements that an item fetches at once: a vec4, or one.
  int64_t grain;

  int64_t units() const { return panel.side.length() * panel.depth / grain; }
};

struct TileChoice {
  Tile tile;
  Staging left, right;
  /// Copies of the panels, and all the elements of shared memory.
  int64_t buffers, sharedElements;
  /// Whether each sum has a total beside it: see `CompensatedSum`.
  bool compensates = false;
};

TileChoice chooseTile(prim::ContractOp op, const GpuKernel &kernel);

} // namespace tfaot
