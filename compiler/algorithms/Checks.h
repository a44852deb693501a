// Checks of shapes and of data that many ops make.

#pragma once

#include "compiler/lowering/Checker.h"
#include "dialects/expr/Tensor.h"

namespace tfaot {

/// `Checker::unify` for whole shapes.
Shape unifyShapes(const Checker &checker, Indices a, Indices b, const llvm::Twine &what);

/// Sizes that are fed may be anything, and a product of them that wrapped would pass other checks.
void requireAddressable(const Checker &checker, Indices factors);

/// The one integer of `x`. The host waits for it.
Index indexOnHost(const Tensor &x);

/// Requires that a condition holds at every point of `shape`. The host waits for the answer, so it
/// is checked even if the op's results are empty.
void requireAll(const Checker &checker, Indices shape, llvm::function_ref<Expr(Indices)> holds,
                const llvm::Twine &reason);

/// How many rows it takes to have one for each of the `rows`: the largest, plus 1.
Index rowsNeeded(const Checker &checker, const Tensor &rows);

/// Requires that `place` is within the first axes of `dest`.
void requireInside(const Checker &checker, Indices place, const Tensor &dest);

} // namespace tfaot
