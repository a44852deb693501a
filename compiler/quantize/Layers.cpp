#include "compiler/quantize/Layers.h"

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/constants/ConstantAnalysis.h"
#include "compiler/constants/Evaluate.h"
#include "dialects/expr/Nests.h"
#include "dialects/expr/Replay.h"
#include "dialects/expr/Views.h"
#include "dialects/expr/Widening.h"
#include "dialects/support/Elements.h"
#include "dialects/support/Ports.h"

using namespace mlir;
using namespace tfaot;

/// Fewer weights save nothing, and are often a fixed transform, such as that of colours.
constexpr int64_t kMinWeights = 256;
/// Shorter rows are records, such as anchor boxes, whose fields have unrelated sizes.
constexpr int64_t kMinEmbeddingWidth = 16;
/// A longer sum of products of bytes could overflow int32.
constexpr int64_t kMaxInt8Terms = INT32_MAX / (UINT8_MAX * INT8_MAX);

StringRef Layer::name() const {
  auto node = nest->getLoc()->findInstanceOf<NameLoc>();
  return node ? node.getName().strref() : "";
}

static Shape weightShape(prim::ContractOp op) {
  ContractionAxes axes(op);
  return joined(joined(axes.batchShape, axes.columns), indicesOf(op.getReduction()));
}

size_t Layer::channelAxes() const {
  return lookup ? 1
                : ContractionAxes(cast<prim::ContractOp>(*prim::Nest(nest))).batchAxes.size() + 1;
}

Tensor Layer::weights() const {
  if (lookup)
    return Tensor(prim::ReadOp(lookup).getSource());
  auto op = cast<prim::ContractOp>(*prim::Nest(nest));
  ContractionAxes axes(op);
  size_t batch = axes.batchAxes.size();
  return map(weightShape(op), [&](Indices i) {
    Shape parallel = axes.indicesAt(linearize(i.take_front(batch), axes.batchShape), 0, i[batch]);
    return Replay(op.getBody(), joined(parallel, i.drop_front(batch + 1))).yielded(1);
  });
}

Value Layer::input() const {
  auto op = dyn_cast<prim::ContractOp>(*prim::Nest(nest));
  prim::ReadOp read = op ? prim::leftRead(op) : nullptr;
  if (!read || !isObservable ||
      product(indicesOf(op.getReduction())).constantTerm() > kMaxInt8Terms)
    return nullptr;
  return viewedTensor(read, Views::Whole);
}

static bool hasFloatWeights(prim::ContractOp op, const ConstantAnalysis &constants) {
  Value weight = prim::yieldOf(op.getBody()).getValues()[1];
  return weight.getType().isF32() && product(weightShape(op)).constant() >= kMinWeights &&
         constants.isFixed(weight, [](BlockArgument) { return true; }) &&
         bytesPerElement(Widening::behind(weight).narrow) > 1;
}

static bool looksUpRow(prim::ReadOp read, const ConstantAnalysis &constants) {
  Shape shape = shapeOf(read.getSource());
  return read.getType().isF32() && constants.isConstant(read.getSource()) && shape.size() > 1 &&
         product(Indices(shape).drop_front()).constant() >= kMinEmbeddingWidth &&
         product(shape).constant() >= kMinWeights && !Widening::behind(read).exists() &&
         !constants.isFixed(read.getIndices().front(), [](BlockArgument) { return true; });
}

static std::optional<Layer> matchLayer(prim::Nest nest, const ConstantAnalysis &constants) {
  if (nest.getDest() || constants.isConstant(nest->getResult(0)))
    return std::nullopt;
  if (auto op = dyn_cast<prim::ContractOp>(*nest); op && hasFloatWeights(op, constants))
    return Layer{nest, nullptr};
  if (isa<prim::MapOp>(*nest))
    for (auto read : nest.getEpilogue().getOps<prim::ReadOp>())
      if (looksUpRow(read, constants))
        return Layer{nest, read};
  return std::nullopt;
}

/// If even the largest weight is tiny, the others would be denormal halves.
static Value isInRange(const Layer &layer, QuantizeMode mode) {
  BuildScope scope(layer.nest);
  Tensor weights = layer.weights();
  Tensor peak = reduce(prim::Combiner::Max, {}, weights.shape(),
                       [&](Indices, Indices i) { return abs(weights(i)); });
  return mapUnary(peak,
                  [&](const Expr &x) {
                    return mode == QuantizeMode::Float16 ? (x >= 0x1p-10) & (x <= 65504)
                                                         : isFinite(x);
                  })
      .value();
}

/// The ops of the functions' own blocks that do not depend on a variable.
static DenseSet<Operation *> statelessOps(ModuleOp module) {
  DenseSet<Operation *> stateless;
  for (auto function : module.getOps<func::FuncOp>()) {
    auto isStateless = [&](Value value) {
      auto argument = dyn_cast<BlockArgument>(value);
      return argument
                 ? !Port::fromAttributes(function.getArgAttrDict(argument.getArgNumber())).variable
                 : stateless.contains(value.getDefiningOp());
    };
    for (Operation &op : function.front())
      if (llvm::all_of(usedBy(&op), isStateless))
        stateless.insert(&op);
  }
  return stateless;
}

SmallVector<Layer> tfaot::findLayers(ModuleOp module, QuantizeMode mode, Evaluator &evaluator) {
  ConstantAnalysis constants(module);
  DenseSet<Operation *> stateless = statelessOps(module);
  SmallVector<Layer> found;
  module.walk([&](prim::Nest nest) {
    if (std::optional<Layer> layer = matchLayer(nest, constants))
      found.push_back({layer->nest, layer->lookup, stateless.contains(nest)});
  });
  auto conditions =
      llvm::map_to_vector(found, [&](const Layer &layer) { return isInRange(layer, mode); });
  SmallVector<Layer> layers;
  for (auto [layer, fits] : llvm::zip_equal(found, evaluateConditions(conditions, evaluator)))
    if (fits)
      layers.push_back(layer);
  return layers;
}
