// The eigenvalues and eigenvectors of symmetric matrices.

#pragma once

#include "compiler/lowering/Checker.h"
#include "dialects/expr/Tensor.h"

namespace tfaot {

struct Eigensystem {
  /// In ascending order.
  Tensor values;
  /// A column for each value. Without `hasVectors` it has no rows.
  Tensor vectors;
};

/// Reads only the lower triangle.
Eigensystem symmetricEigensystem(const Checker &checker, const Tensor &matrices, bool hasVectors);

} // namespace tfaot
