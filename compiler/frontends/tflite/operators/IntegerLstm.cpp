#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/MatMul.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tflite/operators/Linear.h"
#include "compiler/frontends/tflite/operators/LstmCell.h"

using namespace mlir;

namespace tfaot::tflite {

/// An int32 within the range of int16.
static Expr saturateToInt16(const Expr &x) { return clamp(x, INT16_MIN, INT16_MAX); }

/// Each row, less its mean and over its deviation, with 10 fraction bits. `minVariance` stands in
/// for a variance of 0.
static Tensor standardizeIntegerRows(const Tensor &x, int32_t minVariance) {
  constexpr int64_t kOne = 1 << 10;
  auto wide = [](const Expr &y) { return convert(y, DType::Int64); };
  auto sumRows = [&](function_ref<Expr(Expr)> term) {
    return reduce(prim::Combiner::Add, x.dim(0), x.dim(1),
                  [&](Indices i, Indices k) { return wide(term(x(joined(i, k)))); });
  };
  Expr count = wide(max(x.dim(1), 1));
  Tensor means = mapUnary(sumRows([](Expr y) { return y; }),
                          [&](const Expr &sum) { return sum * kOne / count; });
  Tensor squares = sumRows([](const Expr &y) { return y * y; });
  auto inverse = [&](Indices i) {
    Expr variance =
        asInt32((squares(i) * (kOne * kOne / count) - means(i) * means(i)) / (kOne * kOne));
    return Multiplier::inverseSquareRootOf(select(variance < 1, minVariance, variance));
  };
  Tensor mantissas = map(x.dim(0), [&](Indices i) { return inverse(i).mantissa; });
  Tensor exponents = map(x.dim(0), [&](Indices i) { return inverse(i).exponent; });
  return map(x.shape(), [&](Indices i) {
    return (x(i) * kOne - asInt32(means(i[0]))) * Multiplier{mantissas(i[0]), exponents(i[0])};
  });
}

namespace {

/// A gate's sum has 3 integer bits, and its value none. All ratios of scales are float32.
class IntegerLstm : public Cell {
public:
  IntegerLstm(const LstmOperands &operands, const RecurrentInputs &inputs)
      : operands(operands), node(operands.node), input(quantizationOfInput(node)),
        output(quantizationOfInput(node, kOutputState)),
        hidden(quantizationOfIntermediate(node, kHidden, DType::Int8)),
        fromInput(operands, input.centered(inputs.main), operands.first) {
    int power = powerOfTwoNear(scaleOf(kCellState)).value_or(0);
    cellIntegerBits = 15 + power;
    if (cellIntegerBits < 0 || cellIntegerBits > 6)
      node.refuse("the scale of its cell must be a power of two, from 2^-15 to 2^-9");
  }

  Tensors step(const Index &time, ArrayRef<Tensor> states) const override {
    const Tensor &cell = states[1];
    requireType(node, states[0], DType::Int8);
    requireType(node, cell, DType::Int16);
    GateSums fedBack(operands, output.centered(states[0]), operands.recurrentWeights(InputGate));
    auto value = [&](Gate gate, const Tensor &seen) {
      return mapUnary(gateSums(gate, time, fedBack, seen), [&](const Expr &sum) {
        Fixed x{convert(sum, DType::Int16), kGateIntegerBits};
        return asInt32((gate == CellGate ? fixedTanh(x) : fixedSigmoid(x)).raw);
      });
    };
    Tensor forget = value(ForgetGate, cell);
    Tensor admit = operands.hasInputGate() ? value(InputGate, cell)
                                           : mapUnary(forget, [](Expr f) { return INT16_MAX - f; });
    Tensor candidate = value(CellGate, cell);
    Tensor nextCell = map(cell.shape(), [&](Indices i) {
      Expr sum = roundingShiftRight(forget(i) * asInt32(cell(i)), 15) +
                 roundingShiftRight(admit(i) * candidate(i), 15 + cellIntegerBits);
      return convert(clip(saturateToInt16(sum), "cell_clip", scaleOf(kCellState), INT16_MAX),
                     DType::Int16);
    });
    Tensor emit = value(OutputGate, nextCell);
    Multiplier toHidden = multiplierOf(node, static_cast<float>(0x1p-30 / hidden.scale));
    return {project(map(cell.shape(),
                        [&](Indices i) {
                          return emit(i) * asInt32(fixedTanh({nextCell(i), cellIntegerBits}).raw) *
                                 toHidden;
                        })),
            nextCell};
  }

private:
  static constexpr size_t kOutputState = 18, kCellState = 19;
  /// Among the intermediate tensors, after the sums of the four gates.
  static constexpr size_t kHidden = 4;
  static constexpr int kGateIntegerBits = 3;

  float scaleOf(size_t number) const { return quantizationOfInput(node, number).scale; }

  Tensor integers(size_t number, const Index &count) const {
    requireType(node, node.input(number), {DType::Int16, DType::Int32});
    return mapUnary(channelVector(node, node.input(number), count), asInt32);
  }

  Expr clip(const Expr &x, StringRef option, float scale, float highest) const {
    auto real = static_cast<float>(node.floatAttr(option, 0));
    auto limit = real > 0 ? static_cast<int32_t>(std::min(real / scale, highest)) : 0;
    return limit > 0 ? clamp(x, -limit, limit) : x;
  }

  /// Before the gate's activation. `cell` is what its peephole sees.
  Tensor gateSums(Gate gate, const Index &time, const GateSums &fedBack, const Tensor &cell) const {
    std::optional<size_t> norm = operands.layerNorm(gate);
    std::optional<size_t> peephole = operands.peephole(gate);
    float scale = norm ? quantizationOfIntermediate(node, gate, DType::Int16).scale : 0x1p-12F;
    auto ratio = [&](size_t weights, float other) {
      return multiplierOf(node, scaleOf(weights) * other / scale);
    };
    Tensor bias = integers(operands.bias(gate), operands.units());
    Tensor peepholeWeights = peephole ? integers(*peephole, operands.units()) : Tensor();
    Tensor sums = map(cell.shape(), [&](Indices i) {
      Expr own = fromInput(gate, joined(time, i));
      Expr sum = saturateToInt16((norm ? own : own + bias(i[1])) *
                                 ratio(operands.weights(gate), input.scale));
      sum = saturateToInt16(sum + fedBack(gate, i) *
                                      ratio(operands.recurrentWeights(gate), output.scale));
      if (!peephole)
        return sum;
      return saturateToInt16(sum + asInt32(cell(i)) * peepholeWeights(i[1]) *
                                       ratio(*peephole, std::ldexp(1.0F, cellIntegerBits - 15)));
    });
    return norm ? normalize(sums, *norm, bias) : sums;
  }

  Tensor normalize(const Tensor &sums, size_t weights, const Tensor &bias) const {
    Multiplier toGate = multiplierOf(node, scaleOf(weights)).timesPowerOfTwo(15 - kGateIntegerBits);
    auto minVariance = static_cast<int32_t>(std::clamp(10000 * scaleOf(weights), 1.0F, 0x1p30F));
    Tensor standard = standardizeIntegerRows(sums, minVariance);
    Tensor factors = integers(weights, operands.units());
    return map(sums.shape(), [&](Indices i) {
      return saturateToInt16(roundingShiftRight(standard(i) * factors(i[1]) + bias(i[1]), 10) *
                             toGate);
    });
  }

  /// `steps` has the scale of `hidden`, and no zero point yet.
  Tensor project(const Tensor &steps) const {
    std::optional<size_t> matrix = operands.projection();
    if (!matrix)
      return mapUnary(steps, [&](const Expr &x) { return hidden.uncentered(x); });
    // TensorFlow Lite saturates these with the zero point on the wrong side.
    Tensor saturated = mapUnary(steps, [&](const Expr &x) {
      return clamp(x, INT8_MIN + hidden.zeroPoint, INT8_MAX + hidden.zeroPoint);
    });
    Multiplier ratio = multiplierOf(node, scaleOf(*matrix) * hidden.scale / output.scale);
    Tensor sums = timesTransposed(node, saturated, mapUnary(node.input(*matrix), asInt32));
    if (std::optional<size_t> bias = operands.projectionBias())
      sums = plusBias(sums, integers(*bias, sums.dim(-1)));
    return mapUnary(sums, [&](const Expr &sum) {
      return clip(output.uncentered(sum * ratio), "proj_clip", quantizationOfResult(node).scale,
                  INT8_MAX);
    });
  }

  LstmOperands operands;
  const Node &node;
  Quantization input, output, hidden;
  GateSums fromInput;
  int cellIntegerBits;
};

} // namespace

std::unique_ptr<Cell> makeIntegerLstm(const LstmOperands &operands, const RecurrentInputs &inputs) {
  const Node &node = operands.node;
  requireType(node, inputs.main, DType::Int8);
  node.choiceAttr("fused_activation_function", {"TANH"});
  auto intermediates = dyn_cast_if_present<ArrayAttr>(node.attr(kIntermediateQuantizationAttr));
  if (!intermediates || intermediates.size() != 5)
    node.refuse("a quantized LSTM must have gates of 16 bits, and so five intermediate tensors");
  return std::make_unique<IntegerLstm>(operands, inputs);
}

} // namespace tfaot::tflite
