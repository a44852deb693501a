// Folds batch norm into the weights before it. Graphs spell it in many ways, so this looks for any
// chain of maps that add, subtract or multiply by a constant for each channel.

#include "compiler/constants/ConstantAnalysis.h"
#include "compiler/constants/Evaluate.h"
#include "compiler/transforms/ChannelSteps.h"
#include "compiler/transforms/Filters.h"
#include "compiler/transforms/Passes.h"
#include "dialects/expr/Floats.h"
#include "dialects/expr/Nests.h"
#include "dialects/expr/Replay.h"
#include "dialects/expr/Widening.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

/// How far a chain may enlarge or shrink a sum, so that few terms overflow only if they are scaled.
constexpr double kMaxScaling = 0x1p40;

namespace {

/// The two operands of a contraction or of a depthwise convolution.
struct Operands {
  Value data, weight;
};

} // namespace

static std::optional<Operands> weightedSum(prim::Nest nest, const ConstantAnalysis &constants) {
  if (isa<prim::MapOp>(*nest) || nest.getDest() || nest.getExtents().empty() ||
      prim::yieldOf(nest.getEpilogue()).getValues()[0] != nest.getEpilogue().getArguments().back())
    return std::nullopt;
  ValueRange operands = prim::yieldOf(nest.getBody()).getValues();
  if (auto reduce = dyn_cast<prim::ReduceOp>(*nest)) {
    auto product = operands[0].getDefiningOp<arith::MulFOp>();
    if (!product || reduce.getCombiner() != prim::Combiner::Add)
      return std::nullopt;
    operands = product->getOperands();
  }
  size_t channel = nest.getExtents().size() - 1;
  auto isChannelOrReduced = [&](BlockArgument index) { return index.getArgNumber() >= channel; };
  if (!constantsOf(indicesOf(nest.getReduction())) || !Expr(nest.getExtents().back()).constant() ||
      !nest.getBody().getOps<prim::CheckOp>().empty() ||
      !constants.isFixed(operands[1], isChannelOrReduced))
    return std::nullopt;
  // Scaled weights would not fit the narrow type that they are stored in.
  if (isa<prim::ContractOp>(*nest) && Widening::behind(operands[1]).exists())
    return std::nullopt;
  return Operands{operands[0], operands[1]};
}

static Expr weightAt(prim::Nest nest, Value weight, const Index &channel, Indices term) {
  return Replay(nest.getBody(), joined(atChannel(nest, channel), term)).value(weight);
}

static Expr scaled(Expr weight, ArrayRef<Link> chain, const Index &channel) {
  for (const Link &link : chain)
    if (isa<arith::MulFOp>(link.step))
      weight = weight * constantOf(link, channel);
  return weight;
}

static Tensor scaledWeights(prim::Nest nest, Value weight, ArrayRef<Link> chain) {
  Shape shape = joined(indicesOf(nest.getReduction()), Index::of(nest.getExtents().back()));
  return map(shape, [&](Indices i) {
    return scaled(weightAt(nest, weight, i.back(), i.drop_back()), chain, i.back());
  });
}

/// Whether the chain's operands are within `kMaxScaling`. Zero is exact.
static Expr isModerate(ArrayRef<Link> chain, const Index &channel) {
  Expr scaling = 1.0;
  for (const Link &link : chain)
    if (isa<arith::MulFOp>(link.step)) {
      Expr factor = abs(constantOf(link, channel));
      scaling = scaling * select(factor == 0, 1, max(factor, 1 / factor));
    }
  return scaling <= kMaxScaling;
}

/// Whether folding changes no more than the rounding of a sum that was not exact anyway.
static Value isSafeToFold(prim::Nest nest, Value weight, ArrayRef<Link> chain) {
  BuildScope scope(chain.back().map);
  Index channels = Index::of(nest.getExtents().back());
  Shape terms = indicesOf(nest.getReduction());
  auto weightOf = [&](Indices channel, Indices term) {
    return weightAt(nest, weight, channel[0], term);
  };
  Tensor staysInRange = reduce(prim::Combiner::Min, channels, terms, [&](Indices i, Indices term) {
    Expr before = weightOf(i, term);
    Expr after = abs(scaled(before, chain, i[0]));
    Expr isZero = (before == 0) | (scaled(1.0, chain, i[0]) == 0);
    return (after < elementary::kInfinity) & ((after > 0) | isZero);
  });
  Tensor isExact = hasExactFilter(channels, terms, weightOf);
  return reduce(prim::Combiner::Min, {}, channels,
                [&](Indices, Indices i) {
                  return isModerate(chain, i[0]) & staysInRange(i) & !isExact({});
                })
      .value();
}

/// What the chain makes of 0.
static Tensor shiftOf(prim::Nest nest, ArrayRef<Link> chain) {
  return map(Index::of(nest.getExtents().back()), [&](Indices i) {
    Expr shift = 0.0;
    for (const Link &link : chain) {
      Expr constant = constantOf(link, i[0]);
      if (isa<arith::MulFOp>(link.step))
        shift = shift * constant;
      else
        shift = isa<arith::AddFOp>(link.step) ? shift + constant : shift - constant;
    }
    return shift;
  });
}

static void fold(prim::Nest nest, const Operands &operands, ArrayRef<Link> chain) {
  SmallVector<Location> nodes{nest->getLoc()};
  for (const Link &link : chain)
    nodes.push_back(link.map->getLoc());
  OpBuilder last(chain.back().map);
  BuildScope scope(last, last.getFusedLoc(nodes));
  Tensor weights = scaledWeights(nest, operands.weight, chain);
  Tensor shift = shiftOf(nest, chain);

  prim::Nest folded =
      beginNestLike(nest, indicesOf(nest.getExtents()), indicesOf(nest.getReduction()), {});
  buildBody(folded, [&](Indices parallel, Indices reduced) {
    Expr data = Replay(nest.getBody(), joined(parallel, reduced)).value(operands.data);
    Expr weight = weights(joined(reduced, parallel.back()));
    return isa<prim::ContractOp>(*nest) ? Exprs{data, weight} : Exprs{data * weight};
  });
  buildEpilogue(folded, [&](Indices parallel, const Expr &total) {
    return Placed{total + shift(parallel.back())};
  });
  replaceNest(chain.back().map, folded->getResult(0));
  for (const Link &link : llvm::reverse(chain.drop_back()))
    link.map->erase();
  nest->erase();
}

static LogicalResult foldScales(ModuleOp module, EvaluatorFactory createEvaluator) {
  // Every match is found first, because the analysis does not follow changes.
  ConstantAnalysis constants(module);
  SmallVector<std::pair<prim::Nest, SmallVector<Link>>, 0> matches;
  module.walk([&](prim::Nest nest) {
    if (constants.isConstant(nest->getResult(0)) || !weightedSum(nest, constants))
      return;
    SmallVector<Link> chain;
    Value tensor = nest->getResult(0);
    for (; std::optional<Link> link = nextLink(tensor, constants); tensor = link->map)
      chain.push_back(*link);
    if (llvm::any_of(chain, [](const Link &link) { return isa<arith::MulFOp>(link.step); }))
      matches.emplace_back(nest, chain);
  });

  SmallVector<Value> conditions;
  for (auto &[nest, chain] : matches)
    conditions.push_back(isSafeToFold(nest, weightedSum(nest, constants).value().weight, chain));
  SmallVector<bool> areSafe = evaluateConditions(conditions, *createEvaluator(module.getContext()));
  for (Value condition : conditions)
    condition.getDefiningOp()->erase();

  for (auto [match, isSafe] : llvm::zip_equal(matches, areSafe)) {
    auto &[nest, chain] = match;
    if (std::optional<Operands> operands = weightedSum(nest, constants); operands && isSafe)
      fold(nest, *operands, chain);
  }
  return success();
}

std::unique_ptr<Pass> tfaot::createFoldScales(EvaluatorFactory createEvaluator) {
  return modulePass<foldScales>("fold-scales", "Fold batch norm into the weights before it",
                                createEvaluator);
}
