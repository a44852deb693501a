// Turns the padding of pixels with few channels into a fill and a copy. The copy has no guard, and
// so takes each line whole.

#include "compiler/plan/Fusion.h"
#include "compiler/plan/Passes.h"
#include "compiler/plan/Reads.h"
#include "dialects/prim/DeadOps.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

/// With more, testing the guard of each pixel costs less than writing it twice.
constexpr int64_t kMaxPaddedChannels = 8;

static void splitIfPadding(prim::MapOp op) {
  auto read = prim::yieldOf(op.getEpilogue()).getValues()[0].getDefiningOp<prim::ReadOp>();
  Shape extents = indicesOf(op.getExtents());
  if (!read || read->getParentOp() != op || !read.getGuard() || op.getDest() || hasChecks(op) ||
      !matchPattern(read.getFill(), m_Constant()) || read.getIndices().size() != extents.size() ||
      extents.size() < 2 || extents.back().constant() > kMaxPaddedChannels)
    return;
  Tensor source(read.getSource());
  Shape corner;
  for (auto [own, index, size, whole] : llvm::zip_equal(
           parallelIndices(op, op.getEpilogue()), read.getIndices(), source.shape(), extents)) {
    Index margin = corner.emplace_back(own - Index::of(index));
    if (margin.constant() < 0 || !(whole - margin - size).isNonNegative())
      return;
  }
  if (!source.dim(-1).is(extents.back()))
    return;

  BuildScope scope(op);
  auto fill = [&](Indices i) { return Replay(op.getEpilogue(), i).value(read.getFill()); };
  bool isOnlyBounds = false;
  Tensor padded = mapInto(map(extents, fill), source.shape(), [&](Indices i) {
    Shape place = plus(i, corner);
    isOnlyBounds = Replay(op.getEpilogue(), place).access(read).guard.isTrue();
    return Placed{source(i), place};
  });
  if (isOnlyBounds)
    replaceNest(op, padded.value());
}

static LogicalResult splitPadding(ModuleOp module) {
  for (Block *block : blocksWithNests(module))
    if (!prim::isPrimitive(block->getParentOp()))
      llvm::for_each(llvm::to_vector(block->getOps<prim::MapOp>()), splitIfPadding);
  eraseDeadOps(module);
  return success();
}

std::unique_ptr<Pass> tfaot::createSplitPadding() {
  return modulePass<splitPadding>("split-padding", "Pad narrow pixels by a fill and a copy");
}
