// Linear systems and determinants of complex matrices. The number x + iy adds and multiplies as the
// block [x -y; y x] does, so the solvers for real matrices serve.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Broadcast.h"
#include "compiler/algorithms/Complex.h"
#include "compiler/algorithms/linalg/Matrices.h"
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
  bool isAdjoint = node.boolAttr("adjoint", false);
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

/// Eliminates with partial pivoting. Exchanging two rows also negates one, so the product of the
/// pivots is the determinant, whose phase the blocks would have lost.
static ComplexTensor pivotsOf(const ComplexTensor &matrices) {
  auto eliminateOne = [&](ArrayRef<WorkMatrix> parts) {
    const Index &n = parts[0].rows;
    auto a = [&](const Index &row, const Index &column) {
      return Complex{parts[0](row, column), parts[1](row, column)};
    };
    auto set = [&](const Index &row, const Index &column, const Complex &z) {
      parts[0].set(row, column, z.real);
      parts[1].set(row, column, z.imaginary);
    };
    forRange(0, n, [&](const Index &k) {
      Index best = bestOf(k, n, [&](const Index &row) { return abs(a(row, k)); });
      forRange(k, n, [&](const Index &column) {
        Complex old = a(k, column);
        Complex chosen = a(best, column);
        set(best, column, -old);
        set(k, column, chosen);
      });
      forRange(k + 1, n, [&](const Index &row) {
        Complex pivot = a(k, k);
        Complex factor = select(pivot == Complex{0, 0}, pivot, a(row, k) / pivot);
        forRange(k + 1, n, [&](const Index &column) {
          Complex multiple = factor * a(k, column);
          set(row, column, a(row, column) - multiple);
        });
      });
    });
  };
  SmallVector<Tensor> parts = forEachMatrix({matrices.real, matrices.imaginary}, eliminateOne);
  return mapComplex(matrices.shape().drop_back(), [&](Indices i) {
    return ComplexTensor{parts[0], parts[1]}(joined(i, i.back()));
  });
}

/// Its direction, and the logarithm of its magnitude.
static std::pair<ComplexTensor, Tensor> polarDeterminant(const Node &node) {
  ComplexTensor pivots = pivotsOf(complexSquares(node));
  Indices batch = pivots.shape().drop_back();
  const Index &n = pivots.real.dim(-1);
  Tensor logarithms = reduce(prim::Combiner::Add, batch, n, [&](Indices i, Indices k) {
    return apply<math::LogOp>(abs(pivots(joined(i, k))));
  });
  Tensor angles = reduce(prim::Combiner::Add, batch, n,
                         [&](Indices i, Indices k) { return angle(pivots(joined(i, k))); });
  auto sign = [&](Indices i) {
    Expr isRegular = logarithms(i) != lowest(logarithms(i).type());
    return polar(convert(isRegular, angles.dtype()), angles(i));
  };
  return {mapComplex(batch, sign), logarithms};
}

static Results complexLogDeterminant(const Node &node) {
  auto [sign, logarithms] = polarDeterminant(node);
  return {complexEdge(sign), asComplex(logarithms)};
}

static Results complexDeterminant(const Node &node) {
  auto [sign, logarithms] = polarDeterminant(node);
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
