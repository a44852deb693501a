// Maps that add, subtract or multiply by a constant for each channel, such as a bias.

#pragma once

#include "compiler/constants/ConstantAnalysis.h"
#include "dialects/expr/Tensor.h"

namespace tfaot {

/// A map that applies `step` to the previous tensor and to `constant`.
struct Link {
  prim::MapOp map;
  mlir::Operation *step;
  mlir::Value constant;
};

/// The sole reader of `tensor`, if it is such a map.
std::optional<Link> nextLink(mlir::Value tensor, const ConstantAnalysis &constants);
Expr constantOf(Link link, const Index &channel);

/// Parallel indices of `nest` that are 0 but for the last.
Shape atChannel(prim::Nest nest, const Index &channel);

} // namespace tfaot
