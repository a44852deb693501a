#include "compiler/transforms/Origin.h"

#include "dialects/expr/Nests.h"

using namespace mlir;
using namespace tfaot;

static prim::ReadOp asPlainRead(Value formula) {
  auto read = formula.getDefiningOp<prim::ReadOp>();
  return read && !read.getGuard() && prim::enclosingPrimitive(read) ? read : nullptr;
}

/// The read that is all of `map`'s formula, if its indices do not come from data.
static prim::ReadOp soleRead(prim::MapOp map) {
  auto isPlain = [](Operation &op) {
    return prim::isIndexArithmetic(&op) || isa<arith::ConstantOp, prim::YieldOp>(op);
  };
  if (!map || map.getDest() ||
      llvm::count_if(map.getEpilogue().getOps(), std::not_fn(isPlain)) != 1)
    return nullptr;
  return asPlainRead(prim::yieldOf(map.getEpilogue()).getValues()[0]);
}

std::optional<Origin> tfaot::originOf(Value formula) {
  prim::ReadOp read = asPlainRead(formula);
  if (!read)
    return std::nullopt;
  Shape indices = indicesOf(read.getIndices());
  for (;;) {
    Value tensor = prim::withoutReshapes(read.getSource());
    Shape seenAs = shapeOf(read.getSource());
    auto view = tensor.getDefiningOp<prim::MapOp>();
    prim::ReadOp next = soleRead(view);
    if (!next)
      return Origin{read.getSource(), linearize(indices, seenAs)};
    if (!areSame(seenAs, shapeOf(tensor)))
      indices = delinearize(linearize(indices, seenAs), shapeOf(tensor));
    indices = llvm::map_to_vector<4>(next.getIndices(), [&](Value index) {
      return Index::of(index, [&](Value leaf) -> std::optional<Index> {
        if (leaf.getParentRegion() != &view.getEpilogue())
          return std::nullopt;
        return indices[cast<BlockArgument>(leaf).getArgNumber()];
      });
    });
    read = next;
  }
}
