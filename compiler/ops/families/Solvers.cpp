// Gaussian elimination, and what follows from it: solutions, inverses and determinants.

#include "compiler/ops/families/Positions.h"
#include "compiler/ops/families/Triangles.h"

using namespace mlir;
using namespace tfaot;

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
static LuFactors eliminate(const Tensor &matrices) {
  auto eliminateOne = [&](ArrayRef<WorkMatrix> work) {
    const WorkMatrix &a = work[0];
    forRange(0, a.rows, [&](const Index &k) {
      Index best = bestOf(k, a.rows, [&](const Index &row) { return abs(a(row, k)); });
      ifThen(best != k, [&] {
        a.transposed().swapColumns(k, best);
        work[1].swapColumns(k, best);
        work[2].set(0, 0, -work[2](0, 0));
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
  const Tensor &sign = parts[0].tensor;
  const Tensor &logarithm = parts[1].tensor;
  return map(sign.shape(), [&](Indices i) { return sign(i) * apply<math::ExpOp>(logarithm(i)); });
}

static const OpFamily solverOps([](OpTable &ops) {
  ops.add("LogMatrixDeterminant", logDeterminant);
  ops.add("Lu", luDecomposition);
  for (std::string era : {"", "Batch"}) {
    ops.add(era + "MatrixDeterminant", determinant);
    ops.add(era + "MatrixInverse", matrixInverse);
    ops.add(era + "MatrixSolve", matrixSolve);
  }
});
