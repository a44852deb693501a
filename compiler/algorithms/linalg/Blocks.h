// Blocked factorizations. A serial loop factors a narrow panel, and the rest of the work is
// contractions, which are fast on a CPU and parallel on a GPU.

#pragma once

#include "compiler/algorithms/linalg/Matrices.h"
#include "compiler/lowering/Repeat.h"

namespace tfaot {

/// The rows or columns of a factorization, cut into blocks.
class Blocks {
public:
  /// Constant `inputs` make one block, since a loop of the host cannot be folded.
  Blocks(Index length, llvm::ArrayRef<Tensor> inputs);

  bool isOne() const { return isWhole; }
  using Step = llvm::function_ref<Tensors(const Interval &, llvm::ArrayRef<Tensor>)>;
  /// Each block's step hands tensors of unchanging shapes to the next.
  Tensors forEach(llvm::ArrayRef<Tensor> initial, Step step, bool isBackwards = false) const;

private:
  Index length;
  bool isWhole;
};

Tensor submatrices(const Tensor &a, const Interval &rows, const Interval &columns);
/// `a`, with `part` in it from that element on.
Tensor withSubmatrices(const Tensor &a, const Index &row, const Index &column, const Tensor &part);

/// The products of matrices whose elements two formulas give, over the inner indices `terms`.
Tensor multiplyMatrices(Indices shape, const Interval &terms, MatrixFormula left,
                        MatrixFormula right);
/// `a` minus such products.
Tensor minusProducts(const Tensor &a, const Interval &terms, MatrixFormula left,
                     MatrixFormula right);

/// The elements of `a` from that one on, as a formula.
inline auto elementsFrom(const Tensor &a, const Index &firstRow, const Index &firstColumn) {
  return [=](Indices batch, const Index &row, const Index &column) {
    return a(joined(batch, firstRow + row, firstColumn + column));
  };
}

/// The formula of the transposes.
template <typename Formula>
auto mirrored(const Formula &formula) {
  return [=](Indices batch, const Index &row, const Index &column) {
    return formula(batch, column, row); // NOLINT(readability-suspicious-call-argument)
  };
}

} // namespace tfaot
