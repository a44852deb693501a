// Finds the rate of a model's audio where the graph shows it, which it does for a mel scale.

#pragma once

#include "dialects/graph/Graph.h"

#include "llvm/ADT/DenseSet.h"

namespace tfaot {

struct SampleRates {
  /// In hertz, for the inputs whose rate is a constant.
  llvm::DenseMap<mlir::Value, uint32_t> ofAudio;
  /// The inputs that are themselves a rate.
  llvm::DenseSet<mlir::Value> inputs;
};

SampleRates inferSampleRates(graph::SignatureOp signature);

} // namespace tfaot
