// Nests that compute only some of the elements of others.

#pragma once

#include "dialects/expr/Nests.h"
#include "dialects/expr/Replay.h"

namespace tfaot {

/// Builds parts of nests. A part reads the parts that were built before it, not their whole nests.
class PartBuilder : private Replay::Hooks {
public:
  /// The elements at the `original` indices of each point of `extents`. With a `dest`, each goes to
  /// its place in the result of `nest`, less `origin`.
  mlir::Value build(prim::Nest nest, llvm::function_ref<Shape(Indices)> original, Indices extents,
                    mlir::Value dest = {}, Indices origin = {});
  /// The same for the box that starts at `begin`, which without a `dest` is the `origin` too.
  mlir::Value build(prim::Nest nest, Indices begin, Indices extents, mlir::Value dest,
                    Indices origin);

private:
  struct Home {
    mlir::Value tensor;
    Shape origin;
  };

  Expr read(const Access &access) override;

  llvm::DenseMap<mlir::Value, Home> homes;
};

/// Hides how `size` was computed from the index algebra, so that formulas which use it stay simple.
Index opaqueExtent(const Index &size);

/// A tensor of this shape for the elements of `nest`.
mlir::Value emptyLike(prim::Nest nest, Indices shape);

/// A loop's variable, with its dimensions named.
mlir::Value withShape(mlir::Value tensor, Indices shape);

/// Replaces `old` by a tensor that is defined later, though before all that reads it.
void replaceByLater(mlir::Value old, mlir::Value later);

} // namespace tfaot
