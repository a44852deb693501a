// The singular value decomposition of one square matrix, by Golub and Kahan's method.

#pragma once

#include "compiler/algorithms/linalg/Matrices.h"

namespace tfaot {

/// Leaves the singular values, with any signs, on the diagonal of `a`, whose other elements then
/// mean nothing. `u` and `v` are multiplied by the vectors. All three have contiguous columns, and
/// `scratch` is one row.
void diagonalizeByGolubKahan(const WorkMatrix &a, const WorkMatrix &u, const WorkMatrix &v,
                             const WorkMatrix &scratch);

} // namespace tfaot
