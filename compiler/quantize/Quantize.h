// Post-training quantization, for --quantize.

#pragma once

#include "compiler/constants/Evaluator.h"

#include "mlir/Pass/Pass.h"
#include "llvm/ADT/StringMap.h"

namespace tfaot {

enum class QuantizeMode : uint8_t { Float16, Int8Weights, Int8 };

/// What calibration compiles in the place of the quantized model.
enum class Probe : uint8_t {
  None,
  /// These only return their inputs, which hold any number of samples: along the first axis, or
  /// along a new one.
  StackedInBatch,
  StackedInNewAxis,
  /// Quantizes the layer whose number is in `kLayerPort`, if any, for the ranges in `kRangesPort`.
  /// It also returns the ranges that it saw: a minimum and a maximum for each layer's input.
  OneLayer,
};
constexpr llvm::StringLiteral kLayerPort = "tfaot.layer", kRangesPort = "tfaot.ranges";

struct QuantizeOptions {
  QuantizeMode mode;
  /// The names of layers, or of scopes that hold them.
  std::vector<std::string> keptFloat;
  /// The minimum and maximum of each layer's input. A layer without them computes in float32.
  llvm::StringMap<std::pair<float, float>> ranges;
  Probe probe = Probe::None;
};

/// What the pass did.
struct QuantizedLayers {
  /// In the order of a probe's numbers.
  std::vector<std::string> names;
  /// How many of them compute in int8.
  size_t withInt8Inputs = 0;
  /// Those that would, if calibration had given them a range.
  std::vector<std::string> withoutRange;
};

std::unique_ptr<mlir::Pass> createQuantize(const QuantizeOptions &options, QuantizedLayers &result,
                                           EvaluatorFactory createEvaluator);

} // namespace tfaot
