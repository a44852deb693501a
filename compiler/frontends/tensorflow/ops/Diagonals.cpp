// Ops that make, take or replace a main diagonal.

#include "compiler/frontends/tensorflow/ops/Axes.h"
#include "compiler/frontends/tensorflow/ops/Elementwise.h"

using namespace mlir;
using namespace tfaot;

static Expr isOnDiagonal(Indices i) { return i.back() == i.drop_back().back(); }

/// The shape of the diagonals of a batch of matrices.
static Shape diagonalShape(const Tensor &x) {
  return joined(x.shape().drop_back(2), min(x.dim(-2), x.dim(-1)));
}

static Results matrixDiag(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 1);
  return map(joined(x.shape(), x.dim(-1)),
             [&](Indices i) { return select(isOnDiagonal(i), x(i.drop_back()), 0); });
}

static Results matrixDiagPart(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 2);
  return map(diagonalShape(x), [&](Indices i) { return x(joined(i, i.back())); });
}

static Results matrixSetDiag(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 2);
  const Tensor &diagonal = node.input(1);
  node.requireSameType(x, diagonal);
  unifyShapes(node, diagonalShape(x), diagonal.shape(),
              "the dimensions of the old diagonal and the new");
  return map(x.shape(), [&](Indices i) {
    return select(isOnDiagonal(i), diagonal.readPadded(i.drop_back(), 0), x(i));
  });
}

static Results tensorDiag(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 1, Takes::Numbers);
  return map(joined(x.shape(), x.shape()), [&](Indices i) {
    Indices row = i.take_front(x.rank());
    Indices column = i.take_back(x.rank());
    return select(linearize(row, x.shape()) == linearize(column, x.shape()), x(row), 0);
  });
}

static Results tensorDiagPart(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 2, Takes::Numbers);
  Shape shape = unifyShapes(node, x.shape().take_front(x.rank() / 2),
                            x.shape().drop_front(x.rank() / 2), "the two halves of its shape");
  return map(shape, [&](Indices i) { return x(joined(i, i)); });
}

static const OpFamily diagonalOps([](OpTable &ops) {
  ops.add("MatrixDiag", matrixDiag);
  ops.add("MatrixDiagPart", matrixDiagPart);
  ops.add("MatrixSetDiag", matrixSetDiag);
  ops.add("Diag", tensorDiag);
  ops.add("DiagPart", tensorDiagPart);
});
