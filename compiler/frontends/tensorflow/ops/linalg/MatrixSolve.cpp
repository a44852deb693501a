// Gaussian elimination, and what follows from it: solutions, inverses, determinants and roots.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/linalg/TriangularSolve.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/linalg/MatrixInputs.h"
#include "compiler/lowering/OpTable.h"
#include "dialects/expr/Floats.h"

using namespace mlir;
using namespace tfaot;

/// At worst, for a singular matrix, each step gains one bit.
constexpr int kMaxRootSteps = 64;

namespace {

/// P a = L U, for each matrix of a batch.
struct LuFactors {
  /// U, and below its diagonal L, whose own diagonal is 1.
  Tensor packed;
  /// Which row of `a` became each row.
  Tensor origins;
  /// The determinant of P.
  Tensor parity;
};

} // namespace

/// With partial pivoting. Columns beyond the square are carried along.
static void eliminateRows(const WorkMatrix &a, function_ref<void(Index, Index)> noteExchange) {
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

static LuFactors eliminate(const Tensor &matrices) {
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

static void requireInvertible(const Node &node, const LuFactors &lu, const Expr &isExcused) {
  requireAll(
      node, lu.origins.shape(),
      [&](Indices i) { return isExcused | (abs(lu.packed(joined(i, i.back()))) > 0); },
      "its matrix is not invertible");
}

static Results luDecomposition(const Node &node) {
  LuFactors lu = eliminate(squareInput(node));
  requireInvertible(node, lu, boolean(false));
  DType dtype = integerTypeAttr(node, "output_idx_type", DType::Int32);
  return {lu.packed, mapUnary(lu.origins, [&](const Expr &row) { return convert(row, dtype); })};
}

/// Solves a x = b.
static Tensor solveSystem(const Node &node, const Tensor &a, const Tensor &b) {
  const Index &n = a.dim(-1);
  const Index &columns = b.dim(-1);
  LuFactors lu = eliminate(map(joined(batchOf(a), n, n + columns), [&](Indices i) {
    return a.readIf(i.back() < n, i,
                    b.readIf(i.back() >= n, joined(i.drop_back(), i.back() - n), 0));
  }));
  requireInvertible(node, lu, columns == 0);
  return solveTriangular(lu.packed, sliced(lu.packed, a.rank() - 1, n, columns), /*isLower=*/false);
}

static Results matrixSolve(const Node &node) {
  Tensor a = squareInput(node);
  const Tensor &b = rightHandSides(node, a.dim(-2));
  unifyShapes(node, batchOf(a), batchOf(b), "the batch dimensions");
  return solveSystem(node, a, b);
}

static Results matrixInverse(const Node &node) {
  Tensor a = squareInput(node);
  return solveSystem(node, a, identities(batchOf(a), a.dim(-1), a.dim(-1), a.dtype()));
}

/// The sign, and the logarithm of the magnitude.
static Results logDeterminant(const Node &node) {
  Tensor a = squareInput(node);
  LuFactors lu = eliminate(a);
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

static Results determinant(const Node &node) {
  Results parts = logDeterminant(node);
  const Tensor &sign = parts[0].tensor();
  const Tensor &logarithm = parts[1].tensor();
  return map(sign.shape(), [&](Indices i) { return sign(i) * apply<math::ExpOp>(logarithm(i)); });
}

/// y = -y z^-1 y, and then z += 2y. `scratch` is twice as wide. Returns the largest magnitude in y.
static Expr reduceCyclically(const WorkMatrix &y, const WorkMatrix &z, const WorkMatrix &scratch,
                             const Expr &zero) {
  const Index &n = y.rows;
  forEach({n, n}, {}, [&](Indices i, Carried) {
    scratch.set(i[0], i[1], z(i[0], i[1]));
    scratch.set(i[0], n + i[1], y(i[0], i[1]));
    return Exprs();
  });
  eliminateRows(scratch, [](const Index &, const Index &) {});
  forRange(n, 2 * n,
           [&](const Index &column) { Triangle{scratch, n, false}.solve(scratch, column); });
  forEach({n, n}, {}, [&](Indices i, Carried) {
    scratch.set(i[0], i[1], addTerms(zero, 0, n, [&](const Index &k) {
                  Expr left = y(i[0], k);
                  return -left * scratch(k, n + i[1]);
                }));
    return Exprs();
  });
  return forEach({n, n}, zero, [&](Indices i, Carried largest) {
    Expr element = scratch(i[0], i[1]);
    y.set(i[0], i[1], element);
    z.set(i[0], i[1], z(i[0], i[1]) + 2 * element);
    return Exprs{max(largest[0], abs(element))};
  })[0];
}

/// Meini's iteration: from y = 1 - a and z = 2 (1 + a), z tends to four times the principal root.
/// Where there is none it does not settle, and the result is NaN, as TensorFlow's is.
static Results matrixSquareRoot(const Node &node) {
  Tensor a = squareInput(node);
  Indices batch = batchOf(a);
  const Index &n = a.dim(-1);
  Tensor scales = scalesOf(a);
  Tensor one = identities(batch, n, n, a.dtype());
  auto scaled = [&](Indices i) { return a(i) / scales(i.drop_back(2)); };
  auto iterate = [&](ArrayRef<WorkMatrix> work) {
    Expr zero = convert(0, a.dtype());
    double settled = elementary::Format(zero).epsilon();
    Exprs last = whileLoop(
        {zero + 1, convert(kMaxRootSteps, DType::Int32)},
        [&](Carried state) { return (state[0] > settled) & (state[1] > 0); },
        [&](Carried state) {
          return Exprs{reduceCyclically(work[0], work[1], work[2], zero), state[1] - 1};
        });
    Expr factor = apply<math::SqrtOp>(scales(work[3].batch)) / 4;
    work[3].set(0, 0, select(last[0] <= settled, factor, NAN));
  };
  SmallVector<Tensor> results =
      forEachMatrix({map(a.shape(), [&](Indices i) { return one(i) - scaled(i); }),
                     map(a.shape(), [&](Indices i) { return 2 * (one(i) + scaled(i)); }),
                     emptyTensor(joined(batch, n, 2 * n), a.dtype()),
                     emptyTensor(joined(batch, {1, 1}), a.dtype())},
                    iterate);
  Tensor factors = reshape(results[3], batch);
  return map(a.shape(), [&](Indices i) { return results[1](i) * factors(i.drop_back(2)); });
}

static const OpFamily matrixSolveOps([](OpTable &ops) {
  ops.add("LogMatrixDeterminant", logDeterminant);
  ops.add("Lu", luDecomposition);
  ops.add("MatrixSquareRoot", matrixSquareRoot);
  for (std::string era : {"", "Batch"}) {
    ops.add(era + "MatrixDeterminant", determinant);
    ops.add(era + "MatrixInverse", matrixInverse);
    ops.add(era + "MatrixSolve", matrixSolve);
  }
});
