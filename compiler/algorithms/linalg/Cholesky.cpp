// It computes the transposed factor U, whose rows are contiguous, a block of rows at a time.

#include "compiler/algorithms/linalg/Cholesky.h"

#include "compiler/algorithms/linalg/Blocks.h"
#include "compiler/algorithms/linalg/TriangularSolve.h"
#include "dialects/expr/Control.h"

using namespace mlir;
using namespace tfaot;

static void factorUpperTriangle(const WorkMatrix &u, const WorkMatrix &isDefinite) {
  forRange(0, u.rows, [&](const Index &k) {
    Expr square = u(k, k);
    ifThen(square <= 0, [&] { isDefinite.set(0, 0, boolean(false)); });
    Expr root = apply<math::SqrtOp>(square);
    u.set(k, k, root);
    forIndependent(k + 1, u.rows,
                   [&](const Index &column) { u.set(k, column, u(k, column) / root); });
    auto inRow = [&](const Index &column) { return u(k, column); };
    forRange(k + 1, u.rows, [&](const Index &row) {
      u.subtractProducts({row, row + 1}, {row, u.rows}, inRow, inRow);
    });
  });
}

CholeskyFactor tfaot::choleskyFactor(const Tensor &a) {
  const Index &n = a.dim(-1);
  auto factorRows = [&](const Interval &block, ArrayRef<Tensor> state) {
    Tensor u = state[0];
    auto above = elementsFrom(u, 0, block.begin);
    Tensor panel = minusProducts(submatrices(u, block, {block.begin, n}), {0, block.begin},
                                 mirrored(above), above);
    Interval own{0, block.size()};
    SmallVector<Tensor> square =
        forEachMatrix({submatrices(panel, own, own), state[1]},
                      [](ArrayRef<WorkMatrix> work) { factorUpperTriangle(work[0], work[1]); });
    u = withSubmatrices(u, block.begin, block.begin, square[0]);
    if (!block.end.is(n))
      u = withSubmatrices(u, block.begin, block.end,
                          substituteRows(mirrored(elementsFrom(square[0], 0, 0)), batchOf(a),
                                         own.end,
                                         submatrices(panel, own, {own.end, n - block.begin}),
                                         /*isLower=*/true));
    return Tensors{u, square[1]};
  };
  Tensors results = Blocks(n, a).forEach(
      {transposedMatrices(a), filled(joined(batchOf(a), {1, 1}), 1, DType::Bool)}, factorRows);
  return {transposedMatrices(results[0]), reshape(results[1], batchOf(a))};
}
