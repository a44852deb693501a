#include "compiler/plan/Attention.h"

#include "compiler/plan/Fusion.h"
#include "compiler/plan/Reads.h"

using namespace mlir;
using namespace tfaot;

static Value elementOf(Region &region) { return prim::yieldOf(region).getValues()[0]; }

/// The nest whose result `element` is a plain read of, at that position. It must have as many
/// `readers`.
template <typename Op>
static Op sourceOf(Value element, const Index &position, size_t readers) {
  auto read = element.getDefiningOp<prim::ReadOp>();
  if (!read || read.getGuard() || !positionOf(read).is(position))
    return nullptr;
  auto source = prim::withoutReshapes(read.getSource()).getDefiningOp<Op>();
  bool isPlain = source && !source.getDest() && !hasChecks(source) &&
                 source->getBlock() == read->getParentOp()->getBlock();
  return isPlain && prim::usesThroughReshapes(source).size() == readers ? source : nullptr;
}

namespace {

/// In a region that visits each key of each row: the row's position, and the element's.
struct Positions {
  Positions(prim::Nest nest, Region &region) {
    Shape extents = allExtents(nest);
    Shape indices = parallelIndices(nest, region);
    if (!nest.getReduction().empty())
      indices.push_back(Index::opaque(region.getArguments().back()));
    row = linearize(Indices(indices).drop_back(), Indices(extents).drop_back());
    element = linearize(indices, extents);
  }

  Index row, element;
};

} // namespace

/// What `op` reduces each row of, if it does just that.
template <typename Op>
static Op rowsReducedBy(prim::ReduceOp op, prim::Combiner combiner, const Index &keys) {
  if (!op || op.getCombiner() != combiner || !areSame(indicesOf(op.getReduction()), keys))
    return nullptr;
  return sourceOf<Op>(elementOf(op.getBody()), Positions(op, op.getBody()).element, 2);
}

static Value totalOf(prim::ReduceOp op) { return op.getEpilogue().getArguments().back(); }

static bool endsInReciprocal(prim::ReduceOp op) {
  auto quotient = elementOf(op.getEpilogue()).getDefiningOp<arith::DivFOp>();
  return quotient && Expr(quotient.getLhs()).floatConstant() == 1.0 &&
         quotient.getRhs() == totalOf(op);
}

/// The shares, if the left operand reads them along their last axis.
static prim::MapOp sharesOf(prim::ContractOp result) {
  auto read = elementOf(result.getBody()).getDefiningOp<prim::ReadOp>();
  if (!read || result.getPacked() || result.getReduction().size() != 1)
    return nullptr;
  auto shares = sourceOf<prim::MapOp>(read, positionOf(read), 1);
  if (!shares || shares.getExtents().empty() ||
      !Index::of(shares.getExtents().back()).is(Index::of(result.getReduction().back())))
    return nullptr;
  Value key = result.getBody().getArguments().back();
  Shape at = indicesUnderReshapes(read);
  auto isIndex = [&](Value leaf) { return leaf.getParentRegion() == &result.getBody(); };
  bool readsRows =
      at.pop_back_val().is(Index::opaque(key)) && llvm::none_of(at, [&](const Index &index) {
        return index.anyLeaf([&](Value leaf) {
          return leaf == key || (isIndex(leaf) && !isa<BlockArgument>(leaf));
        });
      });
  return readsRows ? shares : nullptr;
}

std::optional<Attention> Attention::endingAt(prim::ContractOp result) {
  prim::MapOp shares = sharesOf(result);
  auto scaled = shares ? elementOf(shares.getEpilogue()).getDefiningOp<arith::MulFOp>() : nullptr;
  if (!scaled)
    return std::nullopt;
  Index keys = Index::of(shares.getExtents().back());
  Positions inShares(shares, shares.getEpilogue());
  auto powers = sourceOf<prim::MapOp>(scaled.getLhs(), inShares.element, 2);
  auto sums = sourceOf<prim::ReduceOp>(scaled.getRhs(), inShares.row, 1);
  if (!powers || rowsReducedBy<prim::MapOp>(sums, prim::Combiner::Add, keys) != powers ||
      !endsInReciprocal(sums) || !areSame(allExtents(powers), allExtents(shares)))
    return std::nullopt;

  auto power = elementOf(powers.getEpilogue()).getDefiningOp<math::ExpOp>();
  auto shifted = power ? power.getOperand().getDefiningOp<arith::SubFOp>() : nullptr;
  if (!shifted)
    return std::nullopt;
  Positions inPowers(powers, powers.getEpilogue());
  auto scores = sourceOf<prim::ContractOp>(shifted.getLhs(), inPowers.element, 2);
  auto maxima = sourceOf<prim::ReduceOp>(shifted.getRhs(), inPowers.row, 1);
  if (!scores || rowsReducedBy<prim::ContractOp>(maxima, prim::Combiner::Max, keys) != scores ||
      elementOf(maxima.getEpilogue()) != totalOf(maxima) || scores.getPacked() ||
      !Index::of(scores.getExtents().back()).is(keys) || readsOverwritten(scores, result))
    return std::nullopt;
  return Attention{scores, {maxima, powers, sums, shares}, result};
}
