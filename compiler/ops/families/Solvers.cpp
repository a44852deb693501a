// Dense linear systems and factorizations, for each matrix of a batch.

#include "compiler/ops/families/Axes.h"
#include "compiler/ops/families/Elementwise.h"
#include "compiler/ops/families/Positions.h"

using namespace mlir;
using namespace tfaot;

namespace {

/// One matrix of a batch that a serial loop is updating.
struct WorkMatrix {
  Expr operator()(const Index &row, const Index &column) const {
    return buffer.load(joined(batch, row, column));
  }
  void set(const Index &row, const Index &column, const Expr &element) const {
    buffer.store(joined(batch, row, column), element);
  }

  Buffer buffer;
  Indices batch;
};

/// Upper triangular matrices. What lies below their diagonals means nothing.
struct Echelon {
  Tensor rows;
  /// For each matrix, -1 if an odd number of rows were exchanged, and otherwise 1.
  Tensor parity;
};

} // namespace

static Indices batchOf(const Tensor &matrices) { return matrices.shape().drop_back(2); }

/// Input 0, transposed if the node says `adjoint`.
static Tensor squareInput(const Node &node) {
  const Tensor &a = inputOfRankAtLeast(node, 0, 2, Takes::Floats);
  Index n = node.unify(a.dim(-2), a.dim(-1), "the numbers of its matrix's rows and columns");
  auto order = llvm::to_vector(llvm::seq(a.rank()));
  if (node.boolAttr("adjoint", false))
    std::swap(order[a.rank() - 2], order.back());
  return transposed(reshape(a, joined(batchOf(a), n, n)), order);
}

static const Tensor &rightHandSides(const Node &node, const Tensor &a) {
  const Tensor &b = inputOfRankAtLeast(node, 1, 2);
  node.requireSameType(a, b);
  node.unify(a.dim(-2), b.dim(-2), "the numbers of rows of its matrix and its right-hand sides");
  return b;
}

/// from - term(0) - ... - term(count - 1)
static Expr subtractTerms(const Expr &from, const Index &count, function_ref<Expr(Index)> term) {
  return forRange(0, count, from,
                  [&](const Index &k, Carried rest) { return Exprs{rest[0] - term(k)}; })[0];
}

/// Solves a x = b by substitution, reading one triangle of `a`, whose batch may be broadcast.
static Tensor substituteRows(const Tensor &a, const Tensor &b, bool isLower) {
  const Index &n = b.dim(-2);
  auto rowAt = [&](const Index &step) { return isLower ? step : n - 1 - step; };
  auto solveColumn = [&](Indices i, ArrayRef<Buffer> buffers) {
    WorkMatrix x{buffers[0], i.drop_back()};
    Shape matrix = broadcastIndices(batchOf(a), batchOf(b), x.batch);
    forRange(0, n, [&](const Index &step) {
      Index row = rowAt(step);
      Expr rest = subtractTerms(x(row, i.back()), step, [&](const Index &k) {
        return a(joined(matrix, row, rowAt(k))) * x(rowAt(k), i.back());
      });
      x.set(row, i.back(), rest / a(joined(matrix, row, row)));
    });
  };
  return serial(joined(batchOf(b), b.dim(-1)), b, solveColumn).front();
}

/// The first row from `k` on whose element in column `k` is the largest.
static Index pivotRow(const WorkMatrix &a, const Index &k, const Index &n) {
  Exprs first{k, abs(a(k, k))};
  return Index::of(forRange(k + 1, n, first, [&](const Index &row, Carried best) {
    Expr size = abs(a(row, k));
    return Exprs{select(size > best[1], row, best[0]), select(size > best[1], size, best[1])};
  })[0]);
}

/// Gaussian elimination with partial pivoting. Columns beyond the square are carried along.
static Echelon eliminate(const Tensor &matrices) {
  const Index &n = matrices.dim(-2);
  const Index &width = matrices.dim(-1);
  auto eliminateOne = [&](Indices batch, ArrayRef<Buffer> buffers) {
    WorkMatrix a{buffers[0], batch};
    forRange(0, n, [&](const Index &k) {
      Index best = pivotRow(a, k, n);
      ifThen(best != k, [&] {
        buffers[1].store(batch, -buffers[1].load(batch));
        forRange(k, width, [&](const Index &column) {
          Expr displaced = a(k, column);
          a.set(k, column, a(best, column));
          a.set(best, column, displaced);
        });
      });
      Expr pivot = a(k, k);
      forRange(k + 1, n, [&](const Index &row) {
        Expr factor = select(pivot == 0, 0, a(row, k) / pivot);
        forRange(k + 1, width, [&](const Index &column) {
          a.set(row, column, a(row, column) - factor * a(k, column));
        });
      });
    });
  };
  Tensor even = filled(batchOf(matrices), 1, matrices.dtype());
  SmallVector<Tensor> results = serial(batchOf(matrices), {matrices, even}, eliminateOne);
  return {results[0], results[1]};
}

/// Solves a x = b.
static Tensor solveSystem(const Node &node, const Tensor &a, const Tensor &b) {
  const Index &n = a.dim(-1);
  const Index &columns = b.dim(-1);
  Tensor augmented = map(joined(batchOf(a), n, n + columns), [&](Indices i) {
    return a.readIf(i.back() < n, i,
                    b.readIf(i.back() >= n, joined(i.drop_back(), i.back() - n), 0));
  });
  Tensor upper = eliminate(augmented).rows;
  requireAll(
      node, a.shape().drop_back(),
      [&](Indices i) { return (columns == 0) | (abs(upper(joined(i, i.back()))) > 0); },
      "its matrix is not invertible");
  return substituteRows(upper, sliced(upper, a.rank() - 1, n, columns), /*isLower=*/false);
}

static Results matrixSolve(const Node &node) {
  Tensor a = squareInput(node);
  const Tensor &b = rightHandSides(node, a);
  unifyShapes(node, batchOf(a), batchOf(b), "the batch dimensions");
  return solveSystem(node, a, b);
}

static Results matrixInverse(const Node &node) {
  Tensor a = squareInput(node);
  Tensor identity =
      map(a.shape(), [&](Indices i) { return convert(i[i.size() - 2] == i.back(), a.dtype()); });
  return solveSystem(node, a, identity);
}

static Results triangularSolve(const Node &node) {
  Tensor a = squareInput(node);
  const Tensor &b = rightHandSides(node, a);
  Shape shape = joined(broadcastShapes(node, batchOf(a), batchOf(b)), b.shape().take_back(2));
  Tensor stretched = map(shape, [&](Indices i) { return readBroadcast(b, shape, i); });
  bool isLower = node.boolAttr("lower", true) != node.boolAttr("adjoint", false);
  return substituteRows(a, stretched, isLower);
}

/// As in TensorFlow, a matrix that is not positive definite gives a triangle of NaN.
static Results cholesky(const Node &node) {
  Tensor a = squareInput(node);
  auto factorOne = [&](Indices batch, ArrayRef<Buffer> buffers) {
    WorkMatrix l{buffers[0], batch};
    forRange(0, a.dim(-1), [&](const Index &column) {
      auto restOf = [&](const Index &row) {
        return subtractTerms(l(row, column), column,
                             [&](const Index &k) { return l(row, k) * l(column, k); });
      };
      Expr square = restOf(column);
      ifThen(square <= 0, [&] { buffers[1].store(batch, boolean(false)); });
      Expr root = apply<math::SqrtOp>(square);
      l.set(column, column, root);
      forRange(column + 1, a.dim(-1),
               [&](const Index &row) { l.set(row, column, restOf(row) / root); });
    });
  };
  SmallVector<Tensor> results =
      serial(batchOf(a), {a, filled(batchOf(a), 1, DType::Bool)}, factorOne);
  const Tensor &factor = results[0];
  const Tensor &isDefinite = results[1];
  return map(a.shape(), [&](Indices i) {
    return select(i.back() > i[i.size() - 2], 0,
                  select(isDefinite(i.drop_back(2)), factor(i), NAN));
  });
}

/// The sign, and the logarithm of the magnitude. Where that is not finite, the sign is 0.
static Results logDeterminant(const Node &node) {
  Tensor a = squareInput(node);
  Echelon upper = eliminate(a);
  auto overPivots = [&](prim::Combiner combiner, function_ref<Expr(Expr)> term) {
    return reduce(combiner, batchOf(a), a.dim(-1),
                  [&](Indices i, Indices k) { return term(upper.rows(joined(i, k, k))); });
  };
  Tensor logs =
      overPivots(prim::Combiner::Add, [](const Expr &x) { return apply<math::LogOp>(abs(x)); });
  Tensor signs = overPivots(
      prim::Combiner::Mul, [&](const Expr &x) { return select(x < 0, convert(-1, a.dtype()), 1); });
  Tensor sign = map(batchOf(a), [&](Indices i) {
    return select(isFinite(logs(i)), upper.parity(i) * signs(i), 0);
  });
  return {sign, mapUnary(logs, [](const Expr &x) { return select(isNan(x), -INFINITY, x); })};
}

static Results determinant(const Node &node) {
  Results parts = logDeterminant(node);
  const Tensor &sign = parts[0].tensor;
  const Tensor &logarithm = parts[1].tensor;
  return map(sign.shape(), [&](Indices i) { return sign(i) * apply<math::ExpOp>(logarithm(i)); });
}

static const OpFamily solverOps([](OpTable &ops) {
  ops.add("Cholesky", cholesky);
  ops.add("LogMatrixDeterminant", logDeterminant);
  ops.add("MatrixDeterminant", determinant);
  ops.add("MatrixInverse", matrixInverse);
  ops.add("MatrixSolve", matrixSolve);
  ops.add("MatrixTriangularSolve", triangularSolve);
});
