// TensorFlow's block ops: one step of an LSTM or a GRU, or a whole sequence of an LSTM.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Lstm.h"
#include "compiler/algorithms/MatMul.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"
#include "compiler/lowering/Repeat.h"

using namespace mlir;
using namespace tfaot;

namespace {

/// The inputs of a block op, counted from its `x`, which the first state follows.
class CellInputs {
public:
  CellInputs(const Node &node, size_t first, int64_t rank)
      : x(typedInput(node, first, Takes::Floats, rank)),
        units(node.input(first + 1, /*rank=*/2).dim(1)), node(node), first(first) {}

  const Tensor &state(size_t number) const { return shaped(number, {x.dim(-2), units}); }
  /// For `count` gates side by side. The rows for `x` come before those for the state.
  const Tensor &weights(size_t number, int count) const {
    return shaped(number, {x.dim(-1) + units, count * units});
  }
  const Tensor &vector(size_t number, int count) const { return shaped(number, count * units); }

  /// [x, h] w + b
  Tensor gateSums(const Tensor &h, int count, size_t w, size_t b) const {
    const Index &depth = x.dim(1);
    const Tensor &both = weights(w, count);
    Tensor fromInput = plusBias(timesMatrix(x, sliced(both, 0, 0, depth)), vector(b, count));
    Tensor fromState = timesMatrix(h, sliced(both, 0, depth, units));
    return map(fromState.shape(), [&](Indices i) { return fromInput(i) + fromState(i); });
  }

  /// BlockLSTMV2 orders its gates differently, and has no forget bias.
  Lstm lstm(bool isV2) const {
    Lstm cell{isV2, isV2 ? 0 : node.floatAttr("forget_bias"), node.floatAttr("cell_clip")};
    if (node.boolAttr("use_peephole")) {
      cell.inputPeephole = vector(4, 1);
      cell.forgetPeephole = vector(5, 1);
      cell.outputPeephole = vector(6, 1);
    }
    return cell;
  }

  const Tensor &x;
  const Index &units;

private:
  const Tensor &shaped(size_t number, Indices shape) const {
    const Tensor &tensor = node.input(first + number, std::ssize(shape));
    node.requireSameType(x, tensor);
    unifyShapes(node, tensor.shape(), shape,
                llvm::formatv("the dimensions of input {0} and those that the cell calls for",
                              first + number));
    return tensor;
  }

  const Node &node;
  size_t first;
};

} // namespace

static Results lstmCell(const Node &node) {
  CellInputs in(node, 0, /*rank=*/2);
  Tensor sums = in.gateSums(in.state(2), /*count=*/4, /*w=*/3, /*b=*/7);
  Lstm::Step next = in.lstm(/*isV2=*/false).step(sums, in.state(1));
  return {next.input, next.state, next.forget, next.output, next.candidate, next.tanhState, next.h};
}

static Results lstmSequence(const Node &node, bool isV2) {
  CellInputs in(node, 1, /*rank=*/3);
  Index length = node.index(0);
  node.require(inBounds(length, in.x.dim(0) + 1), "cannot take {0} steps of a sequence of {1}",
               {length, in.x.dim(0)});
  Lstm cell = in.lstm(isV2);
  const Tensor &weights = in.weights(3, 4);
  Tensor fromInput =
      plusBias(timesMatrix(in.x, sliced(weights, 0, 0, in.x.dim(2))), in.vector(7, 4));
  Tensor recurrent = sliced(weights, 0, in.x.dim(2), in.units);

  enum : uint8_t { State, H, States, Hs };
  Shape shape = replaced(in.x.shape(), 2, in.units);
  Tensors first{in.state(1), in.state(2), filled(shape, 0, in.x.dtype()),
                filled(shape, 0, in.x.dtype())};
  Tensors last = repeat(length, first, [&](const Index &time, ArrayRef<Tensor> now) -> Tensors {
    Tensor fromState = timesMatrix(now[H], recurrent);
    Lstm::Step next =
        cell.step([&](Indices i) { return fromInput(joined(time, i)) + fromState(i); }, now[State]);
    return {next.state, next.h, withStep(now[States], time, next.state),
            withStep(now[Hs], time, next.h)};
  });

  // Only training reads the gates. Found again from the states, they cost nothing otherwise.
  auto before = [&](const Tensor &sequence, const Tensor &start) {
    return map(shape, [&](Indices i) {
      return sequence.readIf(i[0] > 0, replaced(i, 0, i[0] - 1), start(i.drop_front()));
    });
  };
  Tensor fromStates = timesMatrix(before(last[Hs], first[H]), recurrent);
  Lstm::Step all = cell.step([&](Indices i) { return fromInput(i) + fromStates(i); },
                             before(last[States], first[State]));
  auto cut = [&](const Tensor &gate) {
    return map(shape, [&](Indices i) { return select(i[0] < length, gate(i), 0); });
  };
  return {cut(all.input),     last[States],       cut(all.forget), cut(all.output),
          cut(all.candidate), cut(all.tanhState), last[Hs]};
}

static Results gruCell(const Node &node) {
  CellInputs in(node, 0, /*rank=*/2);
  const Tensor &previous = in.state(1);
  Indices shape = previous.shape();
  Tensor sums = in.gateSums(previous, /*count=*/2, /*w=*/2, /*b=*/4);
  Tensor reset = map(shape, [&](Indices i) { return sigmoid(sums(i)); });
  Tensor update = map(shape, [&](Indices i) { return sigmoid(sums({i[0], in.units + i[1]})); });
  Tensor kept = map(shape, [&](Indices i) { return reset(i) * previous(i); });
  Tensor candidate =
      mapUnary(in.gateSums(kept, /*count=*/1, /*w=*/3, /*b=*/5), apply<math::TanhOp>);
  Tensor h = map(
      shape, [&](Indices i) { return update(i) * (previous(i) - candidate(i)) + candidate(i); });
  return {reset, update, candidate, h};
}

static const OpFamily blockRnnOps([](OpTable &ops) {
  ops.add("GRUBlockCell", gruCell).needsRank(0, 2).needsRank(1, 2);
  ops.add("LSTMBlockCell", lstmCell).needsRank(0, 2).needsRank(1, 2).needsRank(2, 2);
  for (bool isV2 : {false, true})
    ops.add(isV2 ? "BlockLSTMV2" : "BlockLSTM", lstmSequence, isV2)
        .needsRank(0, 0)
        .needsRank(1, 3)
        .needsRank(2, 2)
        .needsRank(3, 2);
});
