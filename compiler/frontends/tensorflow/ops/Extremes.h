// The maxima and minima of TensorFlow's kernels that, unlike `max` and `min`, need not give NaN.

#pragma once

#include "compiler/lowering/Node.h"

namespace tfaot {

/// As `std::max` and `std::min`: `a`, unless `b` beats it. So NaN wins only as `a`.
Expr orderedMax(Expr a, Expr b);
Expr orderedMin(Expr a, Expr b);

/// The finite ends of the node's type `T`, from which many kernels start. `computed` is that type,
/// or float32 for a half.
Expr leastFinite(const Node &node, DType computed);
Expr greatestFinite(const Node &node, DType computed);

} // namespace tfaot
