#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/MatMul.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tflite/operators/Linear.h"
#include "compiler/frontends/tflite/operators/LstmCell.h"
#include "compiler/frontends/tflite/operators/Options.h"

using namespace mlir;

namespace tfaot::tflite {

static Tensor rowMeans(Indices shape, function_ref<Expr(Indices)> term) {
  Tensor sums = reduce(prim::Combiner::Add, shape.drop_back(), shape.back(),
                       [&](Indices i, Indices k) { return term(joined(i, k)); });
  return mapUnary(sums,
                  [&](const Expr &sum) { return sum / convert(shape.back(), DType::Float32); });
}

static Tensor standardizeRows(const Tensor &x) {
  constexpr double kEpsilon = 1e-8;
  Tensor means = rowMeans(x.shape(), x);
  auto deviation = [&](Indices i) { return x(i) - means(i.drop_back()); };
  Tensor variances = rowMeans(x.shape(), [&](Indices i) { return deviation(i) * deviation(i); });
  return map(x.shape(), [&](Indices i) {
    return deviation(i) / apply<math::SqrtOp>(variances(i.drop_back()) + kEpsilon);
  });
}

namespace {

class FloatLstm : public Cell {
public:
  FloatLstm(const LstmOperands &operands, const RecurrentInputs &inputs)
      : operands(operands), node(operands.node), fromInput(operands, inputs.main, operands.first) {
    if (inputs.auxiliary.exists())
      fromAuxiliary.emplace(operands, inputs.auxiliary, operands.firstAuxiliaryWeights);
  }

  Tensors step(const Index &time, ArrayRef<Tensor> states) const override {
    const Tensor &output = states[0], &cell = states[1];
    requireType(node, output, DType::Float32);
    requireType(node, cell, DType::Float32);
    std::optional<GateSums> fedBack;
    if (!node.boolAttr("diagonal_recurrent_tensors"))
      fedBack.emplace(operands, output, operands.recurrentWeights(InputGate));
    auto sums = [&](Gate gate, const Tensor &seen) {
      return gateSums(gate, time, output, fedBack, seen);
    };
    Tensor forget = mapUnary(sums(ForgetGate, cell), sigmoid);
    Tensor admit = operands.hasInputGate() ? mapUnary(sums(InputGate, cell), sigmoid)
                                           : mapUnary(forget, [](const Expr &f) { return 1 - f; });
    Tensor candidate = sums(CellGate, cell);
    Tensor nextCell = map(cell.shape(), [&](Indices i) {
      return clip(forget(i) * cell(i) + admit(i) * recurrentActivation(node, candidate(i)),
                  "cell_clip");
    });
    Tensor emit = sums(OutputGate, nextCell);
    return {project(map(cell.shape(),
                        [&](Indices i) {
                          return sigmoid(emit(i)) * recurrentActivation(node, nextCell(i));
                        })),
            nextCell};
  }

private:
  Tensor perUnit(size_t number) const {
    return channelVector(node, realInput(node, number), operands.units());
  }

  Expr clip(const Expr &x, StringRef option) const {
    double limit = node.floatAttr(option, 0);
    return limit > 0 ? clamp(x, -limit, limit) : x;
  }

  /// Before the gate's activation. `cell` is what its peephole sees.
  Tensor gateSums(Gate gate, const Index &time, const Tensor &output,
                  const std::optional<GateSums> &fedBack, const Tensor &cell) const {
    auto scaled = [&](const Expr &sum, size_t weights) {
      return isQuantized(node, weights) ? sum * quantizationOfInput(node, weights).scale : sum;
    };
    std::optional<size_t> peephole = operands.peephole(gate);
    Tensor peepholeWeights = peephole ? perUnit(*peephole) : Tensor();
    Tensor diagonal = fedBack ? Tensor() : perUnit(operands.recurrentWeights(gate));
    if (!fedBack)
      node.unify(output.dim(1), operands.units(), "the numbers of its outputs and units");
    Tensor sums = map(cell.shape(), [&](Indices i) {
      Expr sum = scaled(fromInput(gate, joined(time, i)), operands.weights(gate));
      if (fromAuxiliary)
        sum = sum + scaled((*fromAuxiliary)(gate, joined(time, i)),
                           operands.firstAuxiliaryWeights + gate);
      sum = sum + (fedBack ? scaled((*fedBack)(gate, i), operands.recurrentWeights(gate))
                           : output(i) * diagonal(i[1]));
      return peephole ? sum + cell(i) * peepholeWeights(i[1]) : sum;
    });
    if (std::optional<size_t> norm = operands.layerNorm(gate)) {
      Tensor standard = standardizeRows(sums);
      Tensor factors = perUnit(*norm);
      sums = map(sums.shape(), [&](Indices i) { return standard(i) * factors(i[1]); });
    }
    return plusBias(sums, perUnit(operands.bias(gate)));
  }

  Tensor project(const Tensor &hidden) const {
    std::optional<size_t> matrix = operands.projection();
    if (!matrix)
      return hidden;
    Tensor sums = timesInput(node, hidden, *matrix);
    if (std::optional<size_t> bias = operands.projectionBias())
      sums = plusBias(sums, channelVector(node, realInput(node, *bias), sums.dim(-1)));
    return mapUnary(sums, [&](const Expr &sum) { return clip(sum, "proj_clip"); });
  }

  LstmOperands operands;
  const Node &node;
  GateSums fromInput;
  std::optional<GateSums> fromAuxiliary;
};

} // namespace

std::unique_ptr<Cell> makeFloatLstm(const LstmOperands &operands, const RecurrentInputs &inputs) {
  requireType(operands.node, inputs.main, DType::Float32);
  if (inputs.auxiliary.exists())
    requireType(operands.node, inputs.auxiliary, DType::Float32);
  return std::make_unique<FloatLstm>(operands, inputs);
}

} // namespace tfaot::tflite
