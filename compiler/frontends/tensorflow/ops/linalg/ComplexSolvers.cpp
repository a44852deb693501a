// Linear systems and determinants of complex matrices. The number x + iy adds and multiplies as the
// block [x -y; y x] does, so the solvers for real matrices serve.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Broadcast.h"
#include "compiler/algorithms/Complex.h"
#include "compiler/algorithms/linalg/Lu.h"
#include "compiler/frontends/tensorflow/ops/common/ComplexEdges.h"
#include "compiler/lowering/Parts.h"

using namespace mlir;
using namespace tfaot;

static ComplexTensor complexMatrices(const Node &node, size_t number) {
  ComplexTensor z = complexInput(node, number);
  if (z.real.rank() < 2)
    node.refuse(llvm::formatv("input {0} has shape {1}, and must have rank 2 or more", number,
                              describe(z.shape())));
  return z;
}

static ComplexTensor complexSquares(const Node &node) {
  ComplexTensor z = complexMatrices(node, 0);
  node.unify(z.real.dim(-2), z.real.dim(-1), "the numbers of its matrix's rows and columns");
  return z;
}

static Tensor asBlocks(const ComplexTensor &z) {
  auto element = [&](Indices batch, const Index &row, const Index &column) {
    Complex number = z(joined(batch, row / 2, column / 2));
    return select(column % 2 == 0, number, timesI(number)).part(row % 2);
  };
  return mapMatrices(batchOf(z.real), 2 * z.real.dim(-2), 2 * z.real.dim(-1), element);
}

static ComplexTensor solveInBlocks(const Node &node, const ComplexTensor &a) {
  Edges inputs{asBlocks(a)};
  for (size_t number = 1; number < node.inputCount(); ++number)
    inputs.push_back(number == 1 ? asBlocks(complexMatrices(node, 1)) : node.edge(number));
  Tensor x = lowerOn(node, inputs).front().tensor();
  return mapComplex(joined(batchOf(x), x.dim(-2) / 2, x.dim(-1) / 2), [&](Indices i) -> Complex {
    Index row = 2 * i[i.size() - 2];
    return {x(joined(i.drop_back(2), row, 2 * i.back())),
            x(joined(i.drop_back(2), row + 1, 2 * i.back()))};
  });
}

static Results solveComplex(const Node &node) {
  return complexEdge(solveInBlocks(node, complexMatrices(node, 0)));
}

/// The blocks make a triangle only if the diagonal is real, so each unknown is turned to make it
/// so.
static Results solveComplexTriangle(const Node &node) {
  ComplexTensor a = complexSquares(node);
  bool isAdjoint = node.boolAttr("adjoint");
  auto turn = [&](Indices batch, const Index &k) {
    return conjugate(direction(a(joined(batch, k, k))));
  };
  auto turned = [&](Indices i) {
    return a(i) * turn(i.drop_back(2), isAdjoint ? i[i.size() - 2] : i.back());
  };
  ComplexTensor x = solveInBlocks(node, mapComplex(a.shape(), turned));
  auto restored = [&](Indices i) {
    Shape batch = broadcastIndices(batchOf(a.real), batchOf(x.real), i.drop_back(2));
    Complex factor = turn(batch, i[i.size() - 2]);
    return x(i) * (isAdjoint ? conjugate(factor) : factor);
  };
  return complexEdge(mapComplex(x.shape(), restored));
}

static Results complexLogDeterminant(const Node &node) {
  auto [sign, logarithms] = logDeterminant(complexSquares(node));
  return {complexEdge(sign), asComplex(logarithms)};
}

static Results complexDeterminant(const Node &node) {
  auto [sign, logarithms] = logDeterminant(complexSquares(node));
  auto element = [&](Indices i) { return sign(i) * apply<math::ExpOp>(logarithms(i)); };
  return complexEdge(mapComplex(sign.shape(), element));
}

static const OpFamily complexSolverOps([](OpTable &ops) {
  for (StringRef kind : {"Cholesky", "MatrixInverse", "MatrixSolve", "MatrixSolveLs"})
    ops.addComplex(kind, solveComplex);
  ops.addComplex("MatrixTriangularSolve", solveComplexTriangle);
  ops.addComplex("LogMatrixDeterminant", complexLogDeterminant);
  ops.addComplex("MatrixDeterminant", complexDeterminant);
});
