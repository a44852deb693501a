// Uniformity analysis: which values of a serial loop differ between lanes, if it is vectorized
// along one of its indices.

#pragma once

#include "dialects/expr/Index.h"
#include "dialects/prim/Prim.h"

namespace tfaot {

class Uniformity {
public:
  /// With no index, all is uniform.
  Uniformity() = default;
  /// `index` is an argument of the loop's body.
  explicit Uniformity(mlir::BlockArgument index);

  bool varies(mlir::Value value) const { return varying.contains(value); }

  /// Whether all lanes have the same counted loops, and their loads and stores are contiguous.
  bool allowsVectors() const;
  /// Whether the lanes also take the same branches, and gather nothing.
  bool isRegular() const;

private:
  void spread(mlir::OpOperand &use);
  bool isContiguous(mlir::Value place) const;
  bool allows(mlir::Operation *op) const;

  mlir::BlockArgument index;
  llvm::SetVector<mlir::Value> varying;
};

/// Whether `loop` only adds terms to the values that it carries.
bool isSum(mlir::scf::ForOp loop);

} // namespace tfaot
