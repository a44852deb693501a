// The LSTM operators.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tflite/operators/Delegate.h"
#include "compiler/frontends/tflite/operators/Linear.h"
#include "compiler/frontends/tflite/operators/LstmCell.h"

using namespace mlir;

namespace tfaot::tflite {

GateSums::GateSums(const LstmOperands &operands, const Tensor &x, size_t first)
    : firstGate(operands.hasInputGate() ? InputGate : ForgetGate), units(operands.units()) {
  const Node &node = operands.node;
  Edges matrices;
  for (size_t number = first + firstGate; number <= first + OutputGate; ++number) {
    node.unify(node.input(number, /*rank=*/2).dim(0), units, "the numbers of units of its gates");
    matrices.push_back(node.input(number));
  }
  matrices.push_back(int32Scalar(0));
  Tensor stacked = compute(node, "ConcatV2", matrices);
  if (isFloat(x.dtype()))
    sums = timesTransposed(node, x, widenWeights(node, stacked));
  else
    sums = timesTransposed(node, x, mapUnary(stacked, asInt32));
}

Expr GateSums::operator()(Gate gate, Indices i) const {
  return sums(joined(i.drop_back(), (gate - firstGate) * units + i.back()));
}

static Tensor runLstm(const LstmOperands &operands, const RecurrentInputs &inputs,
                      size_t firstState) {
  auto make = isQuantized(operands.node) ? makeIntegerLstm : makeFloatLstm;
  return runCell(operands.node, *make(operands, inputs), inputs, {firstState, firstState + 1},
                 {operands.outputs(), operands.units()});
}

static auto lstmDirection(const Node &node) {
  return [&](const RecurrentInputs &inputs) {
    return runLstm({.node = node, .first = 1, .firstLayerNorm = 20}, inputs, /*firstState=*/18);
  };
}

static Results bidirectionalLstm(const Node &node) {
  constexpr size_t kAuxiliaryInput = 39;
  requireType(node, node.input(0), DType::Float32);
  auto direction = [&](const RecurrentInputs &inputs) {
    if (inputs.isBackward)
      return runLstm({.node = node, .first = 18, .firstAuxiliaryWeights = 44}, inputs, 37);
    return runLstm({.node = node, .first = 1, .firstAuxiliaryWeights = 40}, inputs, 35);
  };
  return bothWays(node, kAuxiliaryInput, hasInput(node, kAuxiliaryInput + 1 + ForgetGate),
                  direction);
}

static const OpFamily lstmOperators([](OpTable &ops) {
  ops.add("tfl.LSTM", [](const Node &node) {
    node.choiceAttr("kernel_type", {"FULL"});
    return oneStep(node, lstmDirection(node));
  });
  ops.add("tfl.UNIDIRECTIONAL_SEQUENCE_LSTM",
          [](const Node &node) { return forwardOnly(node, lstmDirection(node)); });
  ops.add("tfl.BIDIRECTIONAL_SEQUENCE_LSTM", bidirectionalLstm);
});

} // namespace tfaot::tflite
