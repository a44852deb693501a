// Householder reflections make the matrix bidiagonal, and the implicit QR iteration makes it
// diagonal. See Golub and Van Loan, section 8.6.

#include "compiler/algorithms/linalg/GolubKahan.h"

#include "compiler/algorithms/linalg/Qr.h"
#include "dialects/expr/Control.h"
#include "dialects/expr/Floats.h"

using namespace mlir;
using namespace tfaot;

/// Convergence is cubic, and takes about two.
constexpr int kMaxStepsPerSingularValue = 30;

namespace {

struct Bidiagonal {
  Expr diagonal(const Index &k) const { return a(k, k); }
  /// Between `k` and the next.
  Expr coupling(const Index &k) const { return a(k, k + 1); }

  void reduce(const WorkMatrix &scratch) const;
  void cancelCoupling(const Index &row, const Index &last) const;
  Expr shiftAt(const Index &first, const Index &last) const;
  void chaseBulge(const Index &first, const Index &last) const;
  void iterate() const;

  const WorkMatrix &a, &u, &v;
};

} // namespace

void Bidiagonal::reduce(const WorkMatrix &scratch) const {
  forRange(0, a.rows - 1, [&](const Index &k) {
    Reflection left = Reflection::clearing(a, k, k);
    left.apply(a, {k + 1, a.rows});
    left.applyByRows(u.transposed(), {0, u.rows}, scratch);
    Reflection right = Reflection::clearing(a.transposed(), k + 1, k);
    right.applyByRows(a.transposed(), {k + 1, a.rows}, scratch);
    right.applyByRows(v.transposed(), {0, v.rows}, scratch);
  });
}

/// A row whose diagonal element is negligible would stop the bulge. This rotates its coupling away.
void Bidiagonal::cancelCoupling(const Index &row, const Index &last) const {
  Expr first = coupling(row);
  a.set(row, row + 1, 0);
  forRange(row + 1, last + 1, first, [&](const Index &k, Carried stray) {
    Expr own = diagonal(k);
    Expr length = hypotenuse(own, stray[0]);
    Rotation rotate = Rotation::toward(own, stray[0], length);
    a.set(k, k, length);
    u.rotateColumns(k, row, rotate);
    auto moveOn = [&] {
      Expr next = coupling(k);
      a.set(k, k + 1, rotate.cosine * next);
      return Exprs{-rotate.sine * next};
    };
    return ifElse(k < last, moveOn, [&] { return Exprs(stray); });
  });
}

/// Wilkinson's, for the block's transpose times itself.
Expr Bidiagonal::shiftAt(const Index &first, const Index &last) const {
  Expr above = select(last - 1 > first, coupling(max(last - 2, 0)), 0);
  Exprs corner{diagonal(last - 1), coupling(last - 1), diagonal(last)};
  Expr top = mulAdd(corner[0], corner[0], above * above);
  Expr bottom = mulAdd(corner[2], corner[2], corner[1] * corner[1]);
  return wilkinsonShift(top, corner[0] * corner[1], bottom);
}

/// One step of the iteration. The element outside the band goes below it and above it in turn.
void Bidiagonal::chaseBulge(const Index &first, const Index &last) const {
  Expr head = diagonal(first);
  Expr shift = shiftAt(first, last);
  Exprs start{head * head - shift, head * coupling(first)};
  forRange(first, last, start, [&](const Index &k, Carried row) {
    Expr length = hypotenuse(row[0], row[1]);
    Rotation right = Rotation::toward(row[0], row[1], length);
    ifThen(k > first, [&] { a.set(k - 1, k, length); });
    Exprs block{diagonal(k), coupling(k), diagonal(k + 1)};
    auto [topLeft, topRight] = right(block[0], block[1]);
    Expr bulge = right.sine * block[2];

    Expr height = hypotenuse(topLeft, bulge);
    Rotation left = Rotation::toward(topLeft, bulge, height);
    auto [above, corner] = left(topRight, right.cosine * block[2]);
    a.set(k, k, height);
    a.set(k, k + 1, above);
    a.set(k + 1, k + 1, corner);
    v.rotateColumns(k, k + 1, right);
    u.rotateColumns(k, k + 1, left);
    auto spill = [&] {
      Expr next = coupling(k + 1);
      a.set(k + 1, k + 2, left.cosine * next);
      return Exprs{above, left.sine * next};
    };
    return ifElse(k + 1 < last, spill, [&] { return Exprs(row); });
  });
}

void Bidiagonal::iterate() const {
  Expr largest = forRange(1, a.rows, abs(diagonal(0)), [&](const Index &k, Carried sofar) {
    Expr own = max(sofar[0], abs(diagonal(k)));
    return Exprs{max(own, abs(coupling(k - 1)))};
  })[0];
  Expr negligible = largest * (elementary::Format(largest).epsilon() / 2);
  auto isCoupledAbove = [&](const Index &k) {
    return (k > 0) & (abs(a(max(k - 1, 0), k)) > negligible);
  };
  auto extendsUp = [&](Carried first) {
    Index k = Index::of(first[0]);
    Expr isCoupled = isCoupledAbove(k);
    return isCoupled & (abs(diagonal(max(k - 1, 0))) > negligible);
  };

  enum : uint8_t { Last, StepsLeft };
  auto step = [&](Carried state) {
    Index last = Index::of(state[Last]);
    Index first =
        Index::of(whileLoop(state[Last], extendsUp, [](Carried k) { return Exprs{k[0] - 1}; })[0]);
    ifThen(isCoupledAbove(first), [&] { cancelCoupling(first - 1, last); });
    ifThen(first < last, [&] { chaseBulge(first, last); });
    return Exprs{select(first < last, last, last - 1), state[StepsLeft] - 1};
  };
  auto goesOn = [](Carried state) { return (state[Last] > 0) & (state[StepsLeft] > 0); };
  Exprs end = whileLoop({a.rows - 1, a.rows * kMaxStepsPerSingularValue}, goesOn, step);
  ifThen(end[Last] > 0, [&] { a.set(0, 0, NAN); });
}

void tfaot::diagonalizeByGolubKahan(const WorkMatrix &a, const WorkMatrix &u, const WorkMatrix &v,
                                    const WorkMatrix &scratch) {
  Bidiagonal bidiagonal{a, u, v};
  bidiagonal.reduce(scratch);
  bidiagonal.iterate();
}
