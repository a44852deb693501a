#include "compiler/algorithms/linalg/Lu.h"

#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/linalg/TriangularSolve.h"
#include "dialects/expr/Control.h"

using namespace mlir;
using namespace tfaot;

void tfaot::eliminateRows(const WorkMatrix &a, function_ref<void(Index, Index)> noteExchange) {
  forRange(0, a.rows, [&](const Index &k) {
    Index best = bestOf(k, a.rows, [&](const Index &row) { return abs(a(row, k)); });
    ifThen(best != k, [&] {
      a.transposed().swapColumns(k, best);
      noteExchange(k, best);
    });
    Expr pivot = a(k, k);
    forRange(k + 1, a.rows, [&](const Index &row) {
      Expr factor = select(pivot == 0, 0, a(row, k) / pivot);
      a.set(row, k, factor);
      forRange(k + 1, a.columns, [&](const Index &column) {
        Expr multiple = factor * a(k, column);
        a.set(row, column, a(row, column) - multiple);
      });
    });
  });
}

LuFactors tfaot::luFactors(const Tensor &matrices) {
  auto eliminateOne = [&](ArrayRef<WorkMatrix> work) {
    eliminateRows(work[0], [&](const Index &p, const Index &q) {
      work[1].swapColumns(p, q);
      work[2].set(0, 0, -work[2](0, 0));
    });
  };
  Indices batch = batchOf(matrices);
  SmallVector<Tensor> results = forEachMatrix(
      {matrices, unpermuted(batch, matrices.dim(-2)), identities(batch, 1, 1, matrices.dtype())},
      eliminateOne);
  return {results[0], rowVectors(results[1]), reshape(results[2], batch)};
}

void tfaot::requireInvertible(const Checker &checker, const LuFactors &lu, const Expr &isExcused) {
  requireAll(
      checker, lu.origins.shape(),
      [&](Indices i) { return isExcused | (abs(lu.packed(joined(i, i.back()))) > 0); },
      "its matrix is not invertible");
}

Tensor tfaot::solveSystem(const Checker &checker, const Tensor &a, const Tensor &b) {
  const Index &n = a.dim(-1);
  const Index &columns = b.dim(-1);
  LuFactors lu = luFactors(map(joined(batchOf(a), n, n + columns), [&](Indices i) {
    return a.readIf(i.back() < n, i,
                    b.readIf(i.back() >= n, joined(i.drop_back(), i.back() - n), 0));
  }));
  requireInvertible(checker, lu, columns == 0);
  return solveTriangular(lu.packed, sliced(lu.packed, a.rank() - 1, n, columns), /*isLower=*/false);
}

std::pair<Tensor, Tensor> tfaot::logDeterminant(const Tensor &a) {
  LuFactors lu = luFactors(a);
  auto overPivots = [&](prim::Combiner combiner, function_ref<Expr(Expr)> term) {
    return reduce(combiner, batchOf(a), a.dim(-1),
                  [&](Indices i, Indices k) { return term(lu.packed(joined(i, k, k))); });
  };
  Tensor signs = overPivots(prim::Combiner::Mul,
                            [](const Expr &x) { return select(x > 0, 1, select(x < 0, -1, x)); });
  return {
      map(batchOf(a), [&](Indices i) { return lu.parity(i) * signs(i); }),
      overPivots(prim::Combiner::Add, [](const Expr &x) { return apply<math::LogOp>(abs(x)); })};
}

/// Eliminates with partial pivoting. Exchanging two rows also negates one, so the product of the
/// pivots is the determinant.
static ComplexTensor pivotsOf(const ComplexTensor &matrices) {
  auto eliminateOne = [&](ArrayRef<WorkMatrix> parts) {
    const Index &n = parts[0].rows;
    auto a = [&](const Index &row, const Index &column) {
      return Complex{parts[0](row, column), parts[1](row, column)};
    };
    auto set = [&](const Index &row, const Index &column, const Complex &z) {
      parts[0].set(row, column, z.real);
      parts[1].set(row, column, z.imaginary);
    };
    forRange(0, n, [&](const Index &k) {
      Index best = bestOf(k, n, [&](const Index &row) { return abs(a(row, k)); });
      forRange(k, n, [&](const Index &column) {
        Complex old = a(k, column);
        Complex chosen = a(best, column);
        set(best, column, -old);
        set(k, column, chosen);
      });
      forRange(k + 1, n, [&](const Index &row) {
        Complex pivot = a(k, k);
        Complex factor = select(pivot == Complex{0, 0}, pivot, a(row, k) / pivot);
        forRange(k + 1, n, [&](const Index &column) {
          Complex multiple = factor * a(k, column);
          set(row, column, a(row, column) - multiple);
        });
      });
    });
  };
  SmallVector<Tensor> parts = forEachMatrix({matrices.real, matrices.imaginary}, eliminateOne);
  return mapComplex(matrices.shape().drop_back(), [&](Indices i) {
    return ComplexTensor{parts[0], parts[1]}(joined(i, i.back()));
  });
}

std::pair<ComplexTensor, Tensor> tfaot::logDeterminant(const ComplexTensor &a) {
  ComplexTensor pivots = pivotsOf(a);
  Indices batch = pivots.shape().drop_back();
  const Index &n = pivots.real.dim(-1);
  Tensor logarithms = reduce(prim::Combiner::Add, batch, n, [&](Indices i, Indices k) {
    return apply<math::LogOp>(abs(pivots(joined(i, k))));
  });
  Tensor angles = reduce(prim::Combiner::Add, batch, n,
                         [&](Indices i, Indices k) { return angle(pivots(joined(i, k))); });
  auto sign = [&](Indices i) {
    Expr isRegular = logarithms(i) != lowest(logarithms(i).type());
    return polar(convert(isRegular, angles.dtype()), angles(i));
  };
  return {mapComplex(batch, sign), logarithms};
}
