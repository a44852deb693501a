// The LSTM, with optional peepholes, layer norm and projection, and with an input gate that may be
// coupled to the forget gate. Its states are the output and the cell.

#pragma once

#include "compiler/frontends/tflite/operators/Recurrence.h"

namespace tfaot::tflite {

enum Gate : uint8_t { InputGate, ForgetGate, CellGate, OutputGate };

/// Where one direction's operands are among a node's inputs.
struct LstmOperands {
  size_t weights(Gate gate) const { return first + gate; }
  size_t recurrentWeights(Gate gate) const { return first + 4 + gate; }
  /// Nothing if there is none, as for the cell gate.
  std::optional<size_t> peephole(Gate gate) const {
    return gate == CellGate ? std::nullopt : ifPresent(first + 8 + std::min<size_t>(gate, 2));
  }
  size_t bias(Gate gate) const { return first + 11 + gate; }
  std::optional<size_t> projection() const { return ifPresent(first + 15); }
  std::optional<size_t> projectionBias() const { return ifPresent(first + 16); }
  std::optional<size_t> layerNorm(Gate gate) const {
    return firstLayerNorm ? ifPresent(*firstLayerNorm + gate) : std::nullopt;
  }

  std::optional<size_t> ifPresent(size_t number) const {
    return hasInput(node, number) ? std::optional(number) : std::nullopt;
  }
  bool hasInputGate() const { return hasInput(node, weights(InputGate)); }
  const Index &units() const { return node.input(weights(OutputGate), /*rank=*/2).dim(0); }
  const Index &outputs() const {
    std::optional<size_t> matrix = projection();
    return matrix ? node.input(*matrix, /*rank=*/2).dim(0) : units();
  }

  const Node &node;
  size_t first;
  std::optional<size_t> firstLayerNorm;
  size_t firstAuxiliaryWeights = 0;
};

/// One product for all gates, with their matrices stacked. Quantized weights are only widened, and
/// their scales are left to the caller.
class GateSums {
public:
  /// The matrices are the inputs from `first` on, in the order of the gates.
  GateSums(const LstmOperands &operands, const Tensor &x, size_t first);

  /// The last index is the unit.
  Expr operator()(Gate gate, Indices i) const;

private:
  Gate firstGate;
  Index units;
  Tensor sums;
};

std::unique_ptr<Cell> makeFloatLstm(const LstmOperands &operands, const RecurrentInputs &inputs);
/// The input and the output are int8, and the gates and the cell int16.
std::unique_ptr<Cell> makeIntegerLstm(const LstmOperands &operands, const RecurrentInputs &inputs);

} // namespace tfaot::tflite
