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

/// Reflects the rows and the columns of a symmetric matrix at once, as a - v w' - w v'. The whole v
/// stands in `column`, and `w` is a row of scratch.
static void reflectBothSides(const WorkMatrix &a, const Index &column, const Expr &weight,
                             const WorkMatrix &w) {
  Index top = column + 1;
  auto timesV = [&](WorkMatrix::Line other) {
    return weight * dotProduct(Expr(0).like(weight), top, a.rows, [&](const Index &row) {
             Expr own = a(row, column);
             return std::pair(own, other(row));
           });
  };
  forRange(top, a.rows, [&](const Index &other) {
    w.set(0, other, timesV([&](const Index &row) { return a(row, other); }));
  });
  Expr half = timesV([&](const Index &row) { return w(0, row); }) / 2;
  w.subtractProducts(
      {0, 1}, {top, a.rows}, [&](const Index &) { return half; },
      [&](const Index &row) { return a(row, column); });
  forRange(top, a.rows, [&](const Index &other) {
    Expr ownV = -a(other, column);
    Expr ownW = -w(0, other);
    forIndependent(top, a.rows, [&](const Index &row) {
      Expr element = a(row, other);
      element = mulAdd(a(row, column), ownW, element);
      a.set(row, other, mulAdd(w(0, row), ownV, element));
    });
  });
}

/// Afterwards only the diagonal of `a` and the one below it mean anything.
static void tridiagonalize(const WorkMatrix &a, const WorkMatrix &vectors,
                           const WorkMatrix &scratch) {
  forRange(0, a.rows - 2, [&](const Index &k) {
    Reflection reflection = Reflection::clearing(a, k + 1, k);
    ifThen(reflection.weight != 0, [&] {
      Expr coupling = a(k + 1, k);
      a.set(k + 1, k, 1);
      reflectBothSides(a, k, reflection.weight, scratch);
      a.set(k + 1, k, coupling);
    });
    reflection.applyByRows(vectors.transposed(), {0, vectors.rows}, scratch);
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

/// One step of the iteration. Each rotation moves the element outside the band one row down.
static void chaseBulge(const WorkMatrix &a, const WorkMatrix &vectors, const Index &first,
                       const Index &last) {
  Exprs corner{a(last - 1, last - 1), a(last, last - 1), a(last, last)};
  Expr shift = wilkinsonShift(corner[0], corner[1], corner[2]);
  Exprs start{a(first, first) - shift, a(first + 1, first)};
  forRange(first, last, start, [&](const Index &k, Carried column) {
    Expr length = hypotenuse(column[0], column[1]);
    Rotation rotate = Rotation::toward(column[0], column[1], length);
    ifThen(k > first, [&] { a.set(k, k - 1, length); });
    vectors.rotateColumns(k, k + 1, rotate);

    Expr before = a(k + 1, k);
    auto [topLeft, bottomLeft] = rotate(a(k, k), before);
    auto [topRight, bottomRight] = rotate(before, a(k + 1, k + 1));
    auto [coupling, diagonal] = rotate(bottomLeft, bottomRight);
    a.set(k, k, rotate(topLeft, topRight).first);
    a.set(k + 1, k, coupling);
    a.set(k + 1, k + 1, diagonal);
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
    // Both are stored with contiguous columns.
    WorkMatrix symmetric = work[0].transposed(), vectors = work[1].transposed();
    tridiagonalize(symmetric, vectors, values);
    checker.require(diagonalize(symmetric, vectors), "its eigenvalues did not converge");
    forRange(0, n, [&](const Index &k) {
      // A lone element is its own eigenvalue, even an infinity, which scaling makes NaN.
      Expr lone = matrices(joined(values.batch, k, k));
      values.set(0, k, select(n == 1, lone, work[0](k, k) * scales(values.batch)));
    });
    sortColumns({vectors, values}, n, [&](const Index &k) { return -values(0, k); });
  };
  SmallVector<Tensor> results =
      forEachMatrix({map(a.shape(), [&](Indices i) { return a(i) / scales(i.drop_back(2)); }),
                     identities(batch, n, hasVectors ? n : 0, a.dtype()),
                     emptyTensor(joined(batch, Index(1), n), a.dtype())},
                    solveOne);
  return {rowVectors(results[2]), transposedMatrices(results[1])};
}
