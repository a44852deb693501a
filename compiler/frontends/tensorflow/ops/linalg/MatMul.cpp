// Products of matrices, one at a time or in batches.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Broadcast.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/ComplexEdges.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"

using namespace mlir;
using namespace tfaot;

namespace {
/// The last two axes of a tensor, perhaps exchanged. The others are its batch.
struct Matrices {
  Indices batch() const { return tensor.shape().drop_back(2); }
  const Index &rows() const { return tensor.dim(isTransposed ? -1 : -2); }
  const Index &columns() const { return tensor.dim(isTransposed ? -2 : -1); }
  Expr at(Indices matrix, const Index &row, const Index &column) const {
    return tensor(isTransposed ? joined(matrix, column, row) : joined(matrix, row, column));
  }

  Tensor tensor;
  bool isTransposed;
};
} // namespace

static Tensor multiply(const Node &node, Indices batch, const Matrices &a, const Matrices &b) {
  node.requireSameType(a.tensor, b.tensor);
  Index depth = node.unify(a.columns(), b.rows(), "the inner dimensions");
  return contract(joined(batch, a.rows(), b.columns()), depth, [&](Indices i, Indices k) {
    auto own = [&](const Matrices &x) {
      return broadcastIndices(x.batch(), batch, i.drop_back(2));
    };
    return std::pair{a.at(own(a), i[batch.size()], k[0]), b.at(own(b), k[0], i.back())};
  });
}

static Results matMul(const Node &node) {
  auto operand = [&](size_t number, StringRef flag) {
    return Matrices{typedInput(node, number, Takes::Numbers, 2), node.boolAttr(flag)};
  };
  return multiply(node, {}, operand(0, "transpose_a"), operand(1, "transpose_b"));
}

/// Only BatchMatMulV3 has `Tout`, to which it converts integer operands.
static Matrices batchOperand(const Node &node, size_t number, StringRef flag) {
  Tensor x = inputOfRankAtLeast(node, number, 2, Takes::Numbers);
  DType dtype = node.typeAttr("Tout", x.dtype());
  if (dtype != x.dtype()) {
    if (isFloat(x.dtype()) || dtype == DType::Bool)
      node.refuse(llvm::formatv("cannot multiply {0} into {1}", x.dtype(), dtype));
    x = mapUnary(x, [&](Expr element) { return convert(element, dtype); });
  }
  return {x, node.boolAttr(flag)};
}

static Results batchMatMul(const Node &node, bool broadcasts) {
  Matrices a = batchOperand(node, 0, "adj_x");
  Matrices b = batchOperand(node, 1, "adj_y");
  Shape batch = broadcasts ? broadcastShapes(node, a.batch(), b.batch())
                           : unifyShapes(node, a.batch(), b.batch(), "the batch dimensions");
  return multiply(node, batch, a, b);
}

static const OpFamily matMulOps([](OpTable &ops) {
  ops.add("MatMul", matMul).needsRank(0, 2).needsRank(1, 2);
  ops.addComplex("MatMul", multiplyByParts);
  auto addBatched = [&](StringRef kind, bool broadcasts) {
    ops.add(kind, batchMatMul, broadcasts);
    ops.addComplex(kind, multiplyByParts);
  };
  addBatched("BatchMatMul", /*broadcasts=*/false);
  addBatched("BatchMatMulV2", /*broadcasts=*/true);
  addBatched("BatchMatMulV3", /*broadcasts=*/true);
});
