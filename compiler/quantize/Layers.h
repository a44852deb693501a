// Finds the weights that are worth quantizing.

#pragma once

#include "compiler/quantize/Quantize.h"
#include "dialects/expr/Tensor.h"

namespace tfaot {

/// A contraction with constant float32 weights, or a map that looks up rows of such a table.
/// Depthwise convolutions are left out: they have few weights, and lose the most accuracy.
struct Layer {
  /// Of its node.
  llvm::StringRef name() const;
  /// The weights, whose first `channelAxes()` axes have a scale for each of their indices.
  Tensor weights() const;
  size_t channelAxes() const;
  /// The tensor that could be bytes too, or null.
  mlir::Value input() const;

  prim::Nest nest;
  /// Null for a contraction.
  prim::ReadOp lookup;
  /// Calibration sees neither into loops and branches, nor what later calls make of the state.
  bool isObservable = false;
};

/// Those whose weights are within the range of the mode's type, in order.
llvm::SmallVector<Layer> findLayers(mlir::ModuleOp module, QuantizeMode mode, Evaluator &evaluator);

} // namespace tfaot
