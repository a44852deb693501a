// The recurrent networks that TensorFlow leaves to cuDNN.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Lstm.h"
#include "compiler/algorithms/MatMul.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/nn/CudnnRnnParams.h"
#include "compiler/lowering/OpTable.h"
#include "compiler/lowering/Repeat.h"

using namespace mlir;
using namespace tfaot;

static bool isTimeMajor(const Node &node) { return node.boolAttr("time_major", true); }

/// A batch-major sequence has its first two axes exchanged.
static Tensor inTimeOrder(const Node &node, const Tensor &x) {
  return isTimeMajor(node) ? x : transposed(x, {1, 0, 2});
}

/// A batch-major state only has its first two sizes exchanged. TensorFlow hands its memory to cuDNN
/// as it is, so the elements always lie cell by cell.
static Tensor inCellOrder(const Node &node, const Tensor &state) {
  return isTimeMajor(node) ? state : reshape(state, {state.dim(1), state.dim(0), state.dim(2)});
}

static Tensor networkInput(const Node &node, size_t number) {
  node.requireSameType(node.input(0), node.input(number));
  return typedInput(node, number, Takes::Floats, /*rank=*/3);
}

/// The first state of each cell: its output, and for an LSTM its memory.
static Tensors firstStates(const Node &node) {
  Tensors states{inCellOrder(node, networkInput(node, 1))};
  if (node.choiceAttr("rnn_mode", {"lstm", "gru", "rnn_tanh", "rnn_relu"}) == "lstm")
    states.push_back(inCellOrder(node, networkInput(node, 2)));
  return states;
}

static int64_t countLayers(const Node &node, const Tensor &states) {
  std::optional<int64_t> cells = states.dim(0).constant();
  if (!cells)
    node.refuse("takes its number of layers from the shape of input 1, which must be fixed there");
  return *cells / CudnnLayout::directionsOf(node);
}

namespace {
class CudnnNetwork {
public:
  CudnnNetwork(const Node &node, bool hasLengths);
  Results run();

private:
  Tensor matrixAt(const Index &begin, const Index &rows, const Index &depth) const;
  Tensor runCell(int64_t number, const Tensor &x, const Tensor &outputs);
  Tensors advance(function_ref<Expr(Indices)> fromInput, const Tensor &fromState,
                  ArrayRef<Tensor> now) const;

  const Node &node;
  Tensor inputs;
  Tensors first, last;
  CudnnLayout layout;
  const Tensor &parameters;
  Tensor lengths;
};
} // namespace

CudnnNetwork::CudnnNetwork(const Node &node, bool hasLengths)
    : node(node), inputs(inTimeOrder(node, networkInput(node, 0))), first(firstStates(node)),
      layout(node, countLayers(node, first.front()), first.back().dim(2), inputs.dim(2)),
      parameters(layout.parameters(node, 3)) {
  node.requireSameType(inputs, parameters);
  for (auto [state, size] : llvm::zip(first, Shape{layout.width, layout.units})) {
    Shape shape{layout.cells.size(), inputs.dim(1), size};
    unifyShapes(node, state.shape(), shape, "the dimensions of a state and those that it needs");
    last.push_back(emptyTensor(shape, inputs.dtype()));
  }
  if (hasLengths)
    lengths = lengthsInput(node, 4, inputs.dim(0), inputs.dim(1));
  bool isDeep = std::ssize(layout.cells) > layout.directions;
  if (isDeep && node.boolAttr("is_training") && node.floatAttr("dropout") != 0)
    node.refuse("has dropout between its layers, which is not supported in training");
}

Results CudnnNetwork::run() {
  Tensor x = inputs;
  for (int64_t number = 0; number < std::ssize(layout.cells); number += layout.directions) {
    Tensor y = emptyTensor(replaced(x.shape(), 2, layout.directions * layout.width), x.dtype());
    for (int64_t direction = 0; direction < layout.directions; ++direction)
      y = runCell(number + direction, x, y);
    x = y;
  }
  Tensor memory = last.size() == 2 ? inCellOrder(node, last[1]) : filled({}, 0, x.dtype());
  // The last two are workspaces for cuDNN's gradient.
  return {inTimeOrder(node, x), inCellOrder(node, last[0]), memory, filled(Index(0), 0, x.dtype()),
          filled(Index(0), 0, DType::Int8)};
}

/// As [depth, rows], which is how a contraction reads it.
Tensor CudnnNetwork::matrixAt(const Index &begin, const Index &rows, const Index &depth) const {
  return map({depth, rows}, [&](Indices i) { return parameters(begin + i[1] * depth + i[0]); });
}

/// Returns `outputs` with this cell's part written. Past the end of a sequence, the states rest and
/// the output is 0.
Tensor CudnnNetwork::runCell(int64_t number, const Tensor &x, const Tensor &outputs) {
  const CudnnLayout::Cell &cell = layout.cells[number];
  int64_t direction = number % layout.directions;
  Index rows = layout.rows();
  Tensor fromInput = plusBias(timesMatrix(x, matrixAt(cell.inputWeights, rows, cell.depth)),
                              sliced(parameters, 0, cell.biases, rows));
  Tensor weights = matrixAt(cell.stateWeights, rows, layout.width);
  Tensor bias = sliced(parameters, 0, cell.biases + rows, rows);
  Tensor projection =
      layout.projects ? matrixAt(cell.projection, layout.width, layout.units) : Tensor();

  Tensors carried;
  for (const Tensor &all : first)
    carried.push_back(
        map(all.shape().drop_front(), [&](Indices i) { return all(joined(Index(number), i)); }));
  carried.push_back(outputs);
  carried = repeat(x.dim(0), carried, [&](const Index &step, ArrayRef<Tensor> now) {
    Index time = direction == 0 ? step : x.dim(0) - 1 - step;
    auto isLive = [&](Indices i) {
      return lengths.exists() ? time < Index::of(lengths(i[0])) : boolean(true);
    };
    Tensor fromState = plusBias(timesMatrix(now[0], weights), bias);
    Tensors next = advance([&](Indices i) { return fromInput(joined(time, i)); }, fromState, now);
    if (layout.projects)
      next[0] = timesMatrix(next[0], projection);
    for (auto [fresh, old] : llvm::zip(next, now))
      fresh = map(old.shape(), [&](Indices i) { return select(isLive(i), fresh(i), old(i)); });
    next.push_back(mapInto(now.back(), now[0].shape(), [&](Indices i) {
      return Placed{select(isLive(i), next[0](i), 0),
                    {time, i[0], direction * layout.width + i[1]}};
    }));
    return next;
  });
  for (auto [all, state] : llvm::zip(last, carried))
    all = withStep(all, number, state);
  return carried.back();
}

/// The next states, from what the input and the last output give to each gate.
Tensors CudnnNetwork::advance(function_ref<Expr(Indices)> fromInput, const Tensor &fromState,
                              ArrayRef<Tensor> now) const {
  auto sum = [&](Indices i) { return fromInput(i) + fromState(i); };
  if (layout.mode == "lstm") {
    Lstm::Step next = Lstm().step(sum, now[1]);
    return {next.h, next.state};
  }
  return {map(now[0].shape(), [&](Indices i) {
    if (layout.mode != "gru")
      return layout.mode == "rnn_relu" ? max(sum(i), 0) : apply<math::TanhOp>(sum(i));
    auto gate = [&](int number) { return Shape{i[0], number * layout.units + i[1]}; };
    Expr reset = sigmoid(sum(gate(0)));
    Expr update = sigmoid(sum(gate(1)));
    Expr candidate = apply<math::TanhOp>(fromInput(gate(2)) + reset * fromState(gate(2)));
    return candidate + update * (now[0](i) - candidate);
  })};
}

static const OpFamily cudnnRnnOps([](OpTable &ops) {
  auto add = [&](StringRef kind, bool hasLengths) {
    ops.add(kind, [=](const Node &node) { return CudnnNetwork(node, hasLengths).run(); })
        .needsRank(0, 3)
        .needsRank(1, 3)
        .needsRank(3, 1)
        .needsRank(4, 1);
  };
  add("CudnnRNN", /*hasLengths=*/false);
  add("CudnnRNNV2", /*hasLengths=*/false);
  add("CudnnRNNV3", /*hasLengths=*/true);
});
