// Checks at run time that dynamic sizes fit indices of 32 bits. The allocator refuses a tensor that
// is too large, but a fused tensor is never allocated, so an index into it could wrap.

#include "compiler/plan/Fusion.h"
#include "compiler/plan/Passes.h"
#include "compiler/plan/Reads.h"
#include "dialects/expr/Nests.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

/// The axes that a reshape mixes, and so counts with one index.
static Shape mixedAxes(prim::ReshapeOp reshape) {
  Shape from = shapeOf(reshape.getSource()), to = shapeOf(reshape.getResult());
  for (Shape *shape : {&from, &to})
    llvm::erase_if(*shape, [](const Index &size) { return size.is(1); });
  for (int end = 0; end < 2; ++end) {
    while (!from.empty() && !to.empty() && areSame(from.back(), to.back())) {
      from.pop_back();
      to.pop_back();
    }
    std::ranges::reverse(from);
    std::ranges::reverse(to);
  }
  return from;
}

static Shape countedTogether(Operation *op) {
  if (auto nest = dyn_cast<prim::Nest>(op))
    return indicesOf(nest.getReduction());
  auto reshape = dyn_cast<prim::ReshapeOp>(op);
  return reshape && reshape.getSource().getDefiningOp<prim::Nest>() ? mixedAxes(reshape) : Shape();
}

/// The check goes as early as it can, so that it does not stand between nests that could be
/// grouped.
static void requireNarrow(Indices sizes, Operation *user) {
  Operation *place = &user->getBlock()->front();
  auto isKnown = [&](const Index &size) { return isKnownBefore(size, place); };
  while (place != user && !llvm::all_of(sizes, isKnown))
    place = place->getNextNode();
  BuildScope scope(OpBuilder(place), user->getLoc());
  Expr count = convert(1, DType::Float64);
  for (const Index &size : sizes)
    count = count * convert(size, DType::Float64);
  StringRef message = "a tensor has 2^31 elements or more, which only a 64-bit CPU can count";
  if (Expr fits = count <= double{INT32_MAX}; !fits.isTrue())
    create<prim::CheckOp>(fits.value(), message, ValueRange()).setDeviceLimit(true);
}

static LogicalResult boundIndices(ModuleOp module) {
  DenseMap<Block *, SmallVector<Shape>> checked;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    Shape sizes = countedTogether(op);
    SmallVector<Shape> &earlier = checked[op->getBlock()];
    if (!constantsOf(sizes) &&
        llvm::none_of(earlier, [&](Indices other) { return areSame(other, sizes); }))
      requireNarrow(earlier.emplace_back(sizes), op);
    return prim::isPrimitive(op) ? WalkResult::skip() : WalkResult::advance();
  });
  return success();
}

std::unique_ptr<Pass> tfaot::createBoundIndices() {
  return modulePass<boundIndices>("bound-indices", "Check that dynamic sizes fit 32 bits");
}
