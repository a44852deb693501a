// What ops share whose positions and sizes come from data.

#pragma once

#include "compiler/lowering/Node.h"

namespace tfaot {

/// The one integer of `x`. The host waits for it.
Index indexOnHost(const Tensor &x);

/// Requires that a condition holds at every point of `shape`. The host waits for the answer, so it
/// is checked even if the node's results are empty.
void requireAll(const Node &node, Indices shape, llvm::function_ref<Expr(Indices)> holds,
                const llvm::Twine &reason);

/// How many rows it takes to have one for each of the `rows`: the largest, plus 1.
Index rowsNeeded(const Node &node, const Tensor &rows);

/// The indices of a point of `picks`, and of an element in the slice that it names.
struct Pick {
  Indices outer, inner;
};

/// Updates a slice of `dest` for each point of `picks`, in row-major order, so places may repeat.
/// `placeOf` gives the first `depth` indices, and a place outside `dest` is passed over.
Tensor updateSlices(const Tensor &dest, size_t depth, Indices picks,
                    llvm::function_ref<Shape(Indices)> placeOf,
                    llvm::function_ref<Expr(const Expr &old, Pick)> update);

} // namespace tfaot
