#include "compiler/plan/Reads.h"

#include "dialects/expr/Replay.h"

using namespace mlir;
using namespace tfaot;

std::optional<Affine> Affine::of(const Index &index, Region &region) {
  Affine affine{index, {}};
  size_t axes = allExtents(cast<prim::Nest>(region.getParentOp())).size();
  affine.steps.resize(axes);
  for (auto [step, argument] : llvm::zip(affine.steps, region.getArguments())) {
    std::optional<Index> stride = index.strideOf(argument);
    std::optional<int64_t> number = stride ? stride->constant() : std::nullopt;
    if (!number)
      return std::nullopt;
    step = *number;
    affine.offset = affine.offset - Index::opaque(argument) * step;
  }
  if (affine.offset.anyLeaf([&](Value leaf) { return leaf.getParentRegion() == &region; }))
    return std::nullopt;
  return affine;
}

Shape tfaot::plus(Indices a, Indices b) {
  Shape sum(a);
  for (auto [index, other] : llvm::zip_equal(sum, b))
    index += other;
  return sum;
}

Shape tfaot::minus(Indices a, Indices b) {
  return plus(a, llvm::map_to_vector<4>(b, [](const Index &index) { return -index; }));
}

Shape tfaot::allExtents(prim::Nest nest) {
  return joined(indicesOf(nest.getExtents()), indicesOf(nest.getReduction()));
}

Shape tfaot::placeOf(prim::Nest nest) {
  return nest.getDest() ? indicesOf(prim::yieldOf(nest.getEpilogue()).getPlace())
                        : parallelIndices(nest, nest.getEpilogue());
}

Shape tfaot::indicesUnderReshapes(Value tensor, Indices indices) {
  Shape seenAs = shapeOf(tensor);
  Shape shape = shapeOf(prim::withoutReshapes(tensor));
  return areSame(seenAs, shape) ? Shape(indices) : delinearize(linearize(indices, seenAs), shape);
}

Shape tfaot::indicesUnderReshapes(prim::ReadOp read) {
  return indicesUnderReshapes(read.getSource(), indicesOf(read.getIndices()));
}

bool tfaot::readsPanels(Operation *op) {
  auto contraction = dyn_cast<prim::ContractOp>(op->getParentOp());
  return contraction && contraction.getPacked() && prim::rightRead(contraction) == op;
}

std::optional<SmallVector<prim::ReadOp>> tfaot::readsByNests(Value tensor) {
  SmallVector<prim::ReadOp> reads;
  for (OpOperand *use : prim::usesThroughReshapes(tensor)) {
    auto read = dyn_cast<prim::ReadOp>(use->getOwner());
    if (!read || !isa<prim::Nest>(read->getParentOp()) || readsPanels(read))
      return std::nullopt;
    reads.push_back(read);
  }
  return reads;
}

bool tfaot::isKnownBefore(const Index &index, Operation *op) {
  return !index.anyLeaf([&](Value leaf) {
    Operation *beside = leaf.getParentBlock()->findAncestorOpInBlock(*op);
    return !beside || (leaf.getDefiningOp() && !leaf.getDefiningOp()->isBeforeInBlock(beside));
  });
}
