// Matrices that are given as three diagonals. The last element of the upper one and the first of
// the lower one lie outside the matrix, and are ignored.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Complex.h"
#include "compiler/algorithms/linalg/TridiagonalSolve.h"
#include "compiler/frontends/tensorflow/ops/common/ComplexEdges.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"

using namespace mlir;
using namespace tfaot;

/// An input of `count` diagonals for each matrix that goes with `sides`.
static const Tensor &diagonalsInput(const Node &node, size_t number, int count,
                                    const Tensor &sides) {
  const Tensor &diagonals = node.input(number, sides.rank());
  node.requireSameType(diagonals, sides);
  unifyShapes(node, diagonals.shape(),
              joined(sides.shape().drop_back(2), Index(count), sides.dim(-2)),
              "the dimensions of its diagonals and those that its right-hand sides call for");
  return diagonals;
}

static void checkTridiagonalSystem(const Node &node) {
  if (node.boolAttr("perturb_singular"))
    node.refuse("has perturb_singular=true, which is not supported; export it without");
  diagonalsInput(node, 0, 3, inputOfRankAtLeast(node, 1, 2, Takes::Floats));
}

static Results solveRealTridiagonal(const Node &node) {
  checkTridiagonalSystem(node);
  return solveTridiagonal(node.input(0), node.input(1), node.boolAttr("partial_pivoting"));
}

static Results solveComplexTridiagonal(const Node &node) {
  ComplexTensor diagonals = complexInput(node, 0);
  ComplexTensor sides = complexInput(node, 1);
  checkTridiagonalSystem(node.withInputs({diagonals.real, sides.real}));
  return complexEdge(solveTridiagonal(diagonals, sides, node.boolAttr("partial_pivoting")));
}

static Results tridiagonalMatMul(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 3, 2, Takes::Floats);
  const Tensor &upper = diagonalsInput(node, 0, 1, x);
  const Tensor &middle = diagonalsInput(node, 1, 1, x);
  const Tensor &lower = diagonalsInput(node, 2, 1, x);
  return map(x.shape(), [&](Indices i) {
    Indices batch = i.drop_back(2);
    const Index &row = i[batch.size()];
    auto term = [&](const Tensor &diagonal, const Index &from) {
      Expr inside = inBounds(from, x.dim(-2));
      return diagonal.readIf(inside, joined(batch, Index(0), row), 0) *
             x.readIf(inside, joined(batch, from, i.back()), 0);
    };
    return term(middle, row) + term(upper, row + 1) + term(lower, row - 1);
  });
}

static const OpFamily tridiagonalOps([](OpTable &ops) {
  ops.add("TridiagonalMatMul", tridiagonalMatMul);
  ops.add("TridiagonalSolve", solveRealTridiagonal);
  ops.addComplex("TridiagonalSolve", solveComplexTridiagonal);
  ops.addComplex("TridiagonalMatMul", multiplyByParts);
});
