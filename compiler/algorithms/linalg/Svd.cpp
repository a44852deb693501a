#include "compiler/algorithms/linalg/Svd.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/linalg/GolubKahan.h"
#include "compiler/algorithms/linalg/Qr.h"
#include "dialects/expr/Control.h"
#include "dialects/expr/Floats.h"

using namespace mlir;
using namespace tfaot;

/// Convergence is quadratic, and takes about ten.
constexpr int kMaxSweeps = 100;
constexpr int64_t kMinBidiagonalizedSize = 16;

static Expr secant(const Expr &tangent) { return apply<math::SqrtOp>(1 + tangent * tangent); }

/// The rotations of the rows and of the columns that make [a b; c d] diagonal.
static std::pair<Rotation, Rotation> diagonalizers(const Expr &a, const Expr &b, const Expr &c,
                                                   const Expr &d) {
  Expr cotangent = (a + d) / (c - b);
  Rotation symmetrize{select(c - b == 0, 1, cotangent / secant(cotangent)),
                      select(c - b == 0, 0, 1 / secant(cotangent))};
  Expr first = symmetrize(a, c).first;
  auto [shared, last] = symmetrize(b, d);

  Expr spread = (first - last) / (2 * abs(shared));
  Expr slope = 1 / (spread + select(spread > 0, secant(spread), -secant(spread)));
  slope = select(shared == 0, 0, select(shared < 0, -slope, slope));
  Rotation right{1 / secant(slope), slope / secant(slope)};
  auto [cosine, sine] = Rotation{right.cosine, -right.sine}(symmetrize.cosine, symmetrize.sine);
  return {{cosine, sine}, right};
}

/// Rotates each pair of rows and columns that needs it. Returns the largest diagonal element so
/// far, and whether any did.
static Exprs sweepPairs(const WorkMatrix &a, const WorkMatrix &u, const WorkMatrix &v,
                        const Expr &largest) {
  auto visit = [&](const Index &p, const Index &q, Carried state) {
    auto rotate = [&] {
      Exprs block{a(p, p), a(p, q), a(q, p), a(q, q)};
      auto [left, right] = diagonalizers(block[0], block[1], block[2], block[3]);
      a.transposed().rotateColumns(p, q, left);
      u.rotateColumns(p, q, left);
      a.rotateColumns(p, q, right);
      v.rotateColumns(p, q, right);
      Expr grown = max(state[0], abs(a(p, p)));
      return Exprs{max(grown, abs(a(q, q))), boolean(true)};
    };
    Expr negligible = state[0] * (2 * elementary::Format(largest).epsilon());
    Expr upper = abs(a(q, p));
    return ifElse(max(upper, abs(a(p, q))) > negligible, rotate, [&] { return Exprs(state); });
  };
  return forRange(1, a.rows, {largest, boolean(false)}, [&](const Index &p, Carried outer) {
    return forRange(0, p, outer, [&](const Index &q, Carried state) { return visit(p, q, state); });
  });
}

static void diagonalizeByJacobi(const WorkMatrix &a, const WorkMatrix &u, const WorkMatrix &v,
                                DType dtype) {
  Expr largest = forRange(0, a.rows, convert(0, dtype), [&](const Index &k, Carried maximum) {
    return Exprs{max(maximum[0], abs(a(k, k)))};
  })[0];
  whileLoop(
      {largest, convert(kMaxSweeps, DType::Int32)}, [](Carried state) { return state[1] > 0; },
      [&](Carried state) {
        Exprs swept = sweepPairs(a, u, v, state[0]);
        return Exprs{swept[0], select(swept[1], state[1] - 1, 0)};
      });
}

static void decomposeSquare(const WorkMatrix &a, const WorkMatrix &u, const WorkMatrix &v,
                            const WorkMatrix &values, DType dtype) {
  ifThen(a.rows < kMinBidiagonalizedSize, [&] { diagonalizeByJacobi(a, u, v, dtype); });
  ifThen(a.rows >= kMinBidiagonalizedSize, [&] { diagonalizeByGolubKahan(a, u, v, values); });
  forRange(0, a.rows, [&](const Index &k) {
    values.set(0, k, abs(a(k, k)));
    ifThen(a(k, k) < 0, [&] {
      forIndependent(0, u.rows, [&](const Index &row) { u.set(row, k, -u(row, k)); });
    });
  });
  sortColumns({values, u, v}, a.rows, [&](const Index &k) { return values(0, k); });
}

/// The vectors of the longer side: Q times `small`, continued as the identity.
static Tensor longVectors(const QrFactors &qr, const Tensor &small, const Index &rows,
                          const Index &columns) {
  return qr.applyQ(mapMatrices(
      batchOf(small), rows, columns, [&](Indices batch, const Index &row, const Index &column) {
        return small.readPadded(joined(batch, row, column), convert(row == column, small.dtype()));
      }));
}

/// The vectors of the shorter side: P times `small`.
static Tensor shortVectors(const QrFactors &qr, const Tensor &small) {
  return mapInto(emptyTensor(small.shape(), small.dtype()), small.shape(), [&](Indices i) {
    Indices batch = i.drop_back(2);
    return Placed{small(i), joined(batch, qr.origin(batch, i[batch.size()]), i.back())};
  });
}

SingularFactors tfaot::singularFactors(const Tensor &a, SingularVectors vectors) {
  Indices batch = batchOf(a);
  const Index &m = a.dim(-2);
  const Index &n = a.dim(-1);
  Index k = min(m, n);
  Tensor scales = scalesOf(a);
  Tensor scaled = map(a.shape(), [&](Indices i) { return a(i) / scales(i.drop_back(2)); });
  QrFactors qr(tallMatrices(scaled), k * oneIfPositive(max(m, n) - k),
               /*pivots=*/!(k >= kMinBidiagonalizedSize).isTrue());
  // The serial loop's matrices are stored with contiguous columns.
  Tensor square = mapMatrices(batch, k, k, [&](Indices i, const Index &column, const Index &row) {
    return select(m < n, qr.r(i, column, row), qr.r(i, row, column));
  });

  Tensor unrotated = identities(batch, k, vectors == SingularVectors::None ? 0 : k, a.dtype());
  SmallVector<Tensor> small = forEachMatrix(
      {square, unrotated, unrotated, emptyTensor(joined(batch, Index(1), k), a.dtype())},
      [&](ArrayRef<WorkMatrix> w) {
        decomposeSquare(w[0].transposed(), w[1].transposed(), w[2].transposed(), w[3], a.dtype());
      });
  Tensor values = map(joined(batch, k), [&](Indices i) {
    Expr scale = scales(i.drop_back());
    return select(isFinite(scale), small[3](inserted(i, a.rank() - 2, 0)) * scale, NAN);
  });
  if (vectors == SingularVectors::None)
    return {values};

  Tensor u = transposedMatrices(small[1]), v = transposedMatrices(small[2]);
  auto widthFor = [&](const Index &rows) { return vectors == SingularVectors::Full ? rows : k; };
  Tensor longer =
      longVectors(qr, eitherOf(m < n, v, u, square.shape()), max(m, n), widthFor(max(m, n)));
  Tensor shorter = shortVectors(qr, eitherOf(m < n, u, v, square.shape()));
  auto side = [&](const Expr &isLonger, const Index &rows) {
    Tensor chosen = eitherOf(isLonger, longer, shorter, joined(batch, rows, widthFor(rows)));
    return map(chosen.shape(),
               [&](Indices i) { return select(isFinite(scales(i.drop_back(2))), chosen(i), NAN); });
  };
  return {values, side(m >= n, m), side(m < n, n)};
}
