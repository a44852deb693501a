// A nest's points, cut into the patches of neighbours that one work-item takes.

#pragma once

#include "targets/gpu/GpuKernel.h"
#include "targets/kernel/SizeEstimates.h"

namespace tfaot {

using Points = llvm::SmallVector<Shape, 0>;

/// The points lie in lines, along the one extent of the launch that groups cut up.
class Patches {
public:
  /// A patch has `lanes` points along the last axis, for each of `pixels` along the one before.
  /// Each must divide that axis.
  explicit Patches(prim::Nest nest, int64_t lanes = 1, int64_t pixels = 1);

  /// A vec4 if that makes the accesses wide, and otherwise 1.
  int64_t usefulLanes() const;

  int64_t size() const { return pixels * lanes; }
  const Index &lines() const { return lineCount; }
  Index perLine() const { return product(grid()); }
  int64_t estimatedCount() const { return estimateForGpu(lineCount * perLine()); }
  Points pointsOf(const Index &line, const Index &number) const;
  Launch launch(int64_t groupSize, int64_t patchesPerGroup) const;

  /// One total for each point, before any term and after one more.
  Exprs identities() const;
  Exprs accumulate(Emitter &emitter, const Points &points, Indices term, Carried totals) const;

  mutable prim::Nest nest;
  prim::Combiner combiner = prim::Combiner::Add;
  /// The lines are the rows of a product with one column.
  bool runsDownRows = false;

private:
  Shape grid() const;

  Index lineCount;
  Shape line;
  int64_t lanes, pixels;
};

} // namespace tfaot
