// The plain recurrent layer, and SVDF, which filters its last few inputs.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/MatMul.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/WriteVariable.h"
#include "compiler/frontends/tflite/operators/Linear.h"
#include "compiler/frontends/tflite/operators/Options.h"
#include "compiler/frontends/tflite/operators/Recurrence.h"

using namespace mlir;

namespace tfaot::tflite {

namespace {

/// Its inputs are, from `first` on: the weights, the recurrent weights, the bias and the state.
class RnnCell : public Cell {
public:
  RnnCell(const Node &node, const RecurrentInputs &inputs, size_t first, size_t auxiliaryWeights)
      : node(node), recurrentWeights(first + 1), sums(timesInput(node, inputs.main, first)) {
    sums = plusBias(sums, channelVector(node, realInput(node, first + 2), units()));
    if (!inputs.auxiliary.exists())
      return;
    Tensor more = timesInput(node, inputs.auxiliary, auxiliaryWeights);
    node.unify(more.dim(-1), units(), "the numbers of units of its weights");
    sums = map(sums.shape(), [&](Indices i) { return sums(i) + more(i); });
  }

  const Index &units() const { return sums.dim(-1); }

  Tensors step(const Index &time, ArrayRef<Tensor> states) const override {
    Tensor fedBack = timesInput(node, states[0], recurrentWeights);
    node.unify(fedBack.dim(-1), units(), "the numbers of units of its weights");
    return {map(states[0].shape(), [&](Indices i) {
      return recurrentActivation(node, sums(joined(time, i)) + fedBack(i));
    })};
  }

private:
  const Node &node;
  size_t recurrentWeights;
  Tensor sums;
};

} // namespace

/// Only the bidirectional operator has these.
constexpr size_t kRnnAuxiliaryInput = 9, kRnnAuxiliaryWeights = 10;

static auto rnnDirection(const Node &node) {
  return [&](const RecurrentInputs &inputs) {
    size_t first = inputs.isBackward ? 5 : 1;
    RnnCell cell(node, inputs, first, kRnnAuxiliaryWeights + (inputs.isBackward ? 1 : 0));
    return runCell(node, cell, inputs, first + 3, cell.units());
  };
}

namespace {

/// The input is projected onto features, each of which has a memory and a filter over it. A unit
/// adds up `rank` of the filtered features.
struct Svdf {
  enum : uint8_t { Input, FeatureWeights, TimeWeights, Bias, State };

  explicit Svdf(const Node &node)
      : node(node), batch(node.input(Input, /*rank=*/2).dim(0)),
        features(node.unify(node.input(FeatureWeights, /*rank=*/2).dim(0),
                            node.input(TimeWeights, /*rank=*/2).dim(0), "the numbers of features")),
        memory(node.input(TimeWeights).dim(1)), rank(positiveOption(node, "rank")) {
    node.require((features % rank == 0) & (memory > 0),
                 "needs a memory, and features that are a multiple of its rank");
    node.unify(node.input(State).size(), batch * features * memory,
               "the size of its state, and the batch times the features times the memory");
  }

  /// Returns the memory as [batch, features, time].
  Tensor remember(const Tensor &newest) const {
    node.requireSameType(newest, node.input(State));
    Tensor old = reshape(node.input(State), {batch, features, memory});
    Tensor next = map(old.shape(), [&](Indices i) {
      return old.readIf(i[2] + 1 < memory, {i[0], i[1], i[2] + 1}, newest(i.drop_back()));
    });
    writeVariable(node, State, reshape(next, node.input(State).shape()));
    return next;
  }

  Tensor filter(const Tensor &past, const Tensor &weights) const {
    Tensor sums = reduce(prim::Combiner::Add, {batch, features / rank}, {rank, memory},
                         [&](Indices i, Indices k) {
                           Index feature = i[1] * rank + k[0];
                           return past({i[0], feature, k[1]}) * weights({feature, k[1]});
                         });
    if (!hasInput(node, Bias))
      return sums;
    node.requireSameType(sums, node.input(Bias));
    return plusBias(sums, channelVector(node, node.input(Bias), sums.dim(-1)));
  }

  Tensor ofFloats() const {
    Tensor past = remember(timesInput(node, node.input(Input), FeatureWeights));
    return mapUnary(filter(past, realInput(node, TimeWeights)),
                    [&](const Expr &sum) { return recurrentActivation(node, sum); });
  }

  /// The activation is left to the range of the result.
  Tensor ofIntegers() const {
    auto [from, to] = Requantization(node);
    Quantization state = quantizationOfInput(node, State);
    auto scaleOf = [&](size_t number) { return quantizationOfInput(node, number).scale; };
    auto wide = [](const Tensor &x) { return mapUnary(x, asInt32); };
    Multiplier toState = multiplierOf(node, from.scale * scaleOf(FeatureWeights) / state.scale);
    Multiplier toResult = multiplierOf(node, state.scale * scaleOf(TimeWeights) / to.scale);
    Tensor projected =
        timesTransposed(node, from.centered(node.input(Input)), wide(node.input(FeatureWeights)));
    Tensor past = remember(
        mapUnary(projected, [&](const Expr &sum) { return state.uncentered(sum * toState); }));
    return mapUnary(filter(state.centered(past), wide(node.input(TimeWeights))),
                    [&](const Expr &sum) { return to.uncentered(sum * toResult); });
  }

  const Node &node;
  Index batch, features, memory, rank;
};

} // namespace

static const OpFamily rnnOperators([](OpTable &ops) {
  ops.add("tfl.RNN", [](const Node &node) { return oneStep(node, rnnDirection(node)); });
  ops.add("tfl.UNIDIRECTIONAL_SEQUENCE_RNN",
          [](const Node &node) { return forwardOnly(node, rnnDirection(node)); });
  ops.add("tfl.BIDIRECTIONAL_SEQUENCE_RNN", [](const Node &node) {
    return bothWays(node, kRnnAuxiliaryInput, hasInput(node, kRnnAuxiliaryWeights),
                    rnnDirection(node));
  });
  ops.add("tfl.SVDF", [](const Node &node) {
    return isQuantized(node) ? Svdf(node).ofIntegers() : Svdf(node).ofFloats();
  });
});

} // namespace tfaot::tflite
