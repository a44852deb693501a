// Updating the slices of a tensor at places that come from data.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// One element of the updates: `outer` says which update, and `inner` where in its slice.
struct Pick {
  Indices outer, inner;
};

/// Updates a slice of `dest` for each point of `picks`, in row-major order, so places may repeat.
/// `placeOf` gives the first `depth` indices, and a place outside `dest` is skipped.
Tensor updateSlices(const Tensor &dest, size_t depth, Indices picks,
                    llvm::function_ref<Shape(Indices)> placeOf,
                    llvm::function_ref<Expr(const Expr &old, Pick)> update);

/// The place that lies along the last axis of `indices`.
Shape placeAt(const Tensor &indices, Indices pick, int64_t depth);

} // namespace tfaot
