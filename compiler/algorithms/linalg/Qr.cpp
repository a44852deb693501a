#include "compiler/algorithms/linalg/Qr.h"

#include "dialects/expr/Control.h"

using namespace mlir;
using namespace tfaot;

static Expr squaredLength(const WorkMatrix &a, const Index &top, const Index &column) {
  return addTerms(Expr(0).like(a(0, column)), top, a.rows, [&](const Index &row) {
    Expr element = a(row, column);
    return element * element;
  });
}

Reflection Reflection::clearing(const WorkMatrix &a, const Index &top, const Index &column) {
  Expr head = a(top, column);
  Expr rest = squaredLength(a, top + 1, column);
  Expr length = tfaot::apply<math::SqrtOp>(head * head + rest);
  Expr image = select(head >= 0, -length, length);
  Expr isClear = rest == 0;
  a.set(top, column, select(isClear, head, image));
  forRange(top + 1, a.rows, [&](const Index &row) {
    a.set(row, column, select(isClear, 0, a(row, column) / (head - image)));
  });
  return {top, select(isClear, 0, (image - head) / image),
          [a, column](const Index &row) { return a(row, column); }};
}

void Reflection::apply(const WorkMatrix &a, const Index &begin, const Index &end) const {
  ifThen(weight != 0, [&] {
    forRange(begin, end, [&](const Index &column) {
      Expr shift = weight * addTerms(a(top, column), top + 1, a.rows,
                                     [&](const Index &row) { return below(row) * a(row, column); });
      a.set(top, column, a(top, column) - shift);
      forRange(top + 1, a.rows, [&](const Index &row) {
        Expr element = a(row, column);
        a.set(row, column, element - shift * below(row));
      });
    });
  });
}

QrFactors::QrFactors(const Tensor &a, const Index &steps, bool pivots) : steps(steps) {
  const Index &n = a.dim(-1);
  Tensor noWeights = emptyTensor(joined(batchOf(a), Index(1), n), a.dtype());
  SmallVector<Tensor> results =
      forEachMatrix({a, noWeights, unpermuted(batchOf(a), n)}, [&](ArrayRef<WorkMatrix> work) {
        forRange(0, steps, [&](const Index &k) {
          if (pivots) {
            Index longest = bestOf(
                k, n, [&](const Index &column) { return squaredLength(work[0], k, column); });
            work[0].swapColumns(k, longest);
            work[2].swapColumns(k, longest);
          }
          Reflection reflection = Reflection::clearing(work[0], k, k);
          reflection.apply(work[0], k + 1, n);
          work[1].set(0, k, reflection.weight);
        });
      });
  packed = results[0];
  weights = rowVectors(results[1]);
  origins = rowVectors(results[2]);
}

Expr QrFactors::r(Indices batch, const Index &row, const Index &column) const {
  return select((row > column) & (column < steps), 0, packed(joined(batch, row, column)));
}

Index QrFactors::origin(Indices batch, const Index &column) const {
  return Index::of(origins(joined(batch, column)));
}

Tensor QrFactors::applyQ(const Tensor &x) const {
  return forEachColumn(x, [&](const WorkMatrix &work, const Index &column) {
    forRange(0, steps, [&](const Index &step) {
      Index k = steps - 1 - step;
      auto below = [&](const Index &row) { return packed(joined(work.batch, row, k)); };
      Reflection{k, weights(joined(work.batch, k)), below}.apply(work, column, column + 1);
    });
  });
}
