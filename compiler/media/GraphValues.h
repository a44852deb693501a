// Questions about the edges of an imported graph, which has no shapes and no folded constants yet.

#pragma once

#include "compiler/frontends/tensorflow/schema/Normalization.h"
#include "dialects/graph/Graph.h"

namespace tfaot {

/// The TensorFlow op, or an empty string if `op` is null or no node.
llvm::StringRef kindOf(mlir::Operation *op);

/// False if `op` is null or no node.
bool hasTrait(mlir::Operation *op, Trait trait);

/// What `value` is a copy of, in whatever type and shape.
mlir::Value stripCopies(mlir::Value value);

/// Evaluates a constant of a few numbers, such as 1 / 255.
std::optional<PerChannel> evaluateChannels(mlir::Value value);

/// Returns nothing unless `value` is one constant number.
std::optional<double> evaluateScalar(mlir::Value value);

} // namespace tfaot
