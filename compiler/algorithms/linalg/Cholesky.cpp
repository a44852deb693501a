#include "compiler/algorithms/linalg/Cholesky.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/linalg/Matrices.h"
#include "dialects/expr/Control.h"

using namespace mlir;
using namespace tfaot;

CholeskyFactor tfaot::choleskyFactor(const Tensor &a) {
  auto factorOne = [&](ArrayRef<WorkMatrix> work) {
    const WorkMatrix &l = work[0];
    forRange(0, l.columns, [&](const Index &column) {
      auto restOf = [&](const Index &row) {
        return addTerms(l(row, column), 0, column, [&](const Index &k) {
          Expr own = l(row, k);
          return -own * l(column, k);
        });
      };
      Expr square = restOf(column);
      ifThen(square <= 0, [&] { work[1].set(0, 0, boolean(false)); });
      Expr root = apply<math::SqrtOp>(square);
      l.set(column, column, root);
      forRange(column + 1, l.rows,
               [&](const Index &row) { l.set(row, column, restOf(row) / root); });
    });
  };
  SmallVector<Tensor> results =
      forEachMatrix({a, filled(joined(batchOf(a), {1, 1}), 1, DType::Bool)}, factorOne);
  return {results[0], reshape(results[1], batchOf(a))};
}
