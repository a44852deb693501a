#include "compiler/frontends/tensorflow/ops/linalg/MatrixInputs.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/linalg/Matrices.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"

using namespace mlir;
using namespace tfaot;

const Tensor &tfaot::matricesInput(const Node &node) {
  return inputOfRankAtLeast(node, 0, 2, Takes::Floats);
}

Tensor tfaot::squareInput(const Node &node) {
  const Tensor &a = matricesInput(node);
  Index n = node.unify(a.dim(-2), a.dim(-1), "the numbers of its matrix's rows and columns");
  Tensor square = reshape(a, joined(batchOf(a), n, n));
  return node.boolAttr("adjoint") ? transposedMatrices(square) : square;
}

const Tensor &tfaot::rightHandSides(const Node &node, const Index &rows) {
  const Tensor &b = inputOfRankAtLeast(node, 1, 2);
  node.requireSameType(node.input(0), b);
  node.unify(rows, b.dim(-2), "the numbers of rows of its matrix and its right-hand sides");
  return b;
}
