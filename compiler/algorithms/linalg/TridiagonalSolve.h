// Tridiagonal systems, by Gaussian elimination.

#pragma once

#include "compiler/algorithms/Complex.h"

namespace tfaot {

/// `diagonals` is [batch..., 3, rows], from the upper one down. The last element of the upper one
/// and the first of the lower one are ignored. A pivot of 0 makes the whole solution NaN.
Tensor solveTridiagonal(const Tensor &diagonals, const Tensor &sides, bool pivots);
ComplexTensor solveTridiagonal(const ComplexTensor &diagonals, const ComplexTensor &sides,
                               bool pivots);

} // namespace tfaot
