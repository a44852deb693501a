// Householder reflections make a matrix tridiagonal, and the implicit QR iteration makes it
// diagonal. See Golub and Van Loan, section 8.3.

#include "compiler/algorithms/linalg/SymmetricEigen.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/linalg/Qr.h"
#include "dialects/expr/Control.h"
#include "dialects/expr/Floats.h"

using namespace mlir;
using namespace tfaot;

/// Convergence is cubic, and takes about two.
constexpr int kMaxStepsPerEigenvalue = 30;

static Expr hypotenuse(const Expr &x, const Expr &y) {
  Expr longer = max(abs(x), abs(y));
  Expr ratio = min(abs(x), abs(y)) / longer;
  return select(longer == 0, 0, longer * apply<math::SqrtOp>(1 + ratio * ratio));
}

/// Afterwards only the diagonal of `a` and the one below it mean anything.
static void tridiagonalize(const WorkMatrix &a, const WorkMatrix &vectors) {
  forRange(0, a.rows - 2, [&](const Index &k) {
    Reflection reflection = Reflection::clearing(a, k + 1, k);
    reflection.apply(a, k + 1, a.rows);
    reflection.apply(a.transposed(), k + 1, a.rows);
    reflection.apply(vectors.transposed(), 0, vectors.rows);
  });
}

/// Zeroes the negligible couplings, and returns the first and last row of the last block that is
/// still coupled. Both are 0 if there is none.
static Exprs lastCoupledBlock(const WorkMatrix &a) {
  return forRange(0, a.rows - 1, {Index(0), Index(0)}, [&](const Index &k, Carried block) {
    Expr coupling = a(k + 1, k);
    Expr size = coupling / elementary::Format(coupling).epsilon();
    Expr neighbor = abs(a(k, k));
    Expr isNegligible = size * size <= neighbor + abs(a(k + 1, k + 1));
    a.set(k + 1, k, select(isNegligible, 0, coupling));
    return Exprs{select(isNegligible | (block[1] == Expr(k)), block[0], k),
                 select(isNegligible, block[1], k + 1)};
  });
}

/// The Wilkinson shift: the eigenvalue of the last 2x2 block that is nearer to its last element.
static Expr shiftAt(const WorkMatrix &a, const Index &last) {
  Expr corner = a(last, last);
  Expr coupling = a(last, last - 1);
  Expr half = (a(last - 1, last - 1) - corner) / 2;
  Expr radius = hypotenuse(half, coupling);
  return corner - coupling * (coupling / (half + select(half >= 0, radius, -radius)));
}

/// One step of the iteration. Each rotation moves the element outside the band one row down.
static void chaseBulge(const WorkMatrix &a, const WorkMatrix &vectors, const Index &first,
                       const Index &last) {
  Expr shift = shiftAt(a, last);
  Exprs start{a(first, first) - shift, a(first + 1, first)};
  forRange(first, last, start, [&](const Index &k, Carried column) {
    Expr length = hypotenuse(column[0], column[1]);
    Rotation rotate{select(length == 0, 1, column[0] / length),
                    select(length == 0, 0, column[1] / length)};
    ifThen(k > first, [&] { a.set(k, k - 1, length); });
    vectors.rotateColumns(k, k + 1, rotate);

    Expr before = a(k + 1, k);
    auto [topLeft, bottomLeft] = rotate(a(k, k), before);
    auto [topRight, bottomRight] = rotate(before, a(k + 1, k + 1));
    auto [coupling, corner] = rotate(bottomLeft, bottomRight);
    a.set(k, k, rotate(topLeft, topRight).first);
    a.set(k + 1, k, coupling);
    a.set(k + 1, k + 1, corner);
    auto spill = [&] {
      Expr next = a(k + 2, k + 1);
      a.set(k + 2, k + 1, rotate.cosine * next);
      return Exprs{coupling, rotate.sine * next};
    };
    return ifElse(k + 1 < last, spill, [&] { return Exprs(column); });
  });
}

/// Returns whether the iteration converged.
static Expr diagonalize(const WorkMatrix &a, const WorkMatrix &vectors) {
  tridiagonalize(a, vectors);
  Exprs start = lastCoupledBlock(a);
  start.push_back(a.rows * kMaxStepsPerEigenvalue);
  auto step = [&](Carried state) {
    chaseBulge(a, vectors, Index::of(state[0]), Index::of(state[1]));
    Exprs next = lastCoupledBlock(a);
    next.push_back(state[2] - 1);
    return next;
  };
  auto goesOn = [](Carried state) { return (state[1] > 0) & (state[2] > 0); };
  return whileLoop(start, goesOn, step)[1] == 0;
}

Eigensystem tfaot::symmetricEigensystem(const Checker &checker, const Tensor &matrices,
                                        bool hasVectors) {
  Indices batch = batchOf(matrices);
  const Index &n = matrices.dim(-1);
  Tensor a = mapMatrices(batch, n, n, [&](Indices i, const Index &row, const Index &column) {
    return matrices(joined(i, max(row, column), min(row, column)));
  });
  Tensor scales = scalesOf(a);
  auto solveOne = [&](ArrayRef<WorkMatrix> work) {
    const WorkMatrix &values = work[2];
    checker.require(diagonalize(work[0], work[1]), "its eigenvalues did not converge");
    forRange(0, n, [&](const Index &k) {
      // A lone element is its own eigenvalue, even an infinity, which scaling makes NaN.
      Expr lone = matrices(joined(values.batch, k, k));
      values.set(0, k, select(n == 1, lone, work[0](k, k) * scales(values.batch)));
    });
    sortColumns(work.drop_front(), n, [&](const Index &k) { return -values(0, k); });
  };
  SmallVector<Tensor> results =
      forEachMatrix({map(a.shape(), [&](Indices i) { return a(i) / scales(i.drop_back(2)); }),
                     identities(batch, hasVectors ? n : 0, n, a.dtype()),
                     emptyTensor(joined(batch, Index(1), n), a.dtype())},
                    solveOne);
  return {rowVectors(results[2]), results[1]};
}
