// Comparisons, logical ops, and choosing between two tensors.

#include "compiler/frontends/tensorflow/ops/Elementwise.h"

using namespace mlir;
using namespace tfaot;

static bool areIncompatible(Indices a, Indices b) {
  return llvm::any_of(llvm::zip(llvm::reverse(a), llvm::reverse(b)), [](auto sizes) {
    auto [left, right] = sizes;
    return (broadcastsTo(left, right) | (right == 1)).isFalse();
  });
}

/// Shapes that do not broadcast may be asked to give one bool. A rank cannot wait for the run, so
/// a mismatch that shows only then is an error all the same.
static Results equality(const Node &node, bool wantsEqual) {
  if (!node.boolAttr("incompatible_shape_error", true) &&
      areIncompatible(node.input(0).shape(), node.input(1).shape()))
    return tensorOf({}, {!wantsEqual}, DType::Bool);
  return mapBinary(node, Takes::Anything,
                   [&](Expr a, Expr b) { return wantsEqual ? a == b : a != b; });
}

/// The condition is a scalar, has one element for each row, or has the shape of the others.
static Results selectRows(const Node &node) {
  const Tensor &condition = typedInput(node, 0, Takes::Bools);
  const Tensor &whenTrue = node.input(1);
  const Tensor &whenFalse = node.input(2);
  node.requireSameType(whenTrue, whenFalse);
  Shape shape = unifyShapes(node, whenTrue.shape(), whenFalse.shape(), "its choices' dimensions");
  Indices covered =
      Indices(shape).take_front(condition.rank() > 1 ? shape.size() : condition.rank());
  unifyShapes(node, condition.shape(), covered, "the dimensions of its condition and its choices");
  return map(shape, [&](Indices i) {
    return select(condition(i.take_front(condition.rank())), whenTrue(i), whenFalse(i));
  });
}

static Results selectBroadcast(const Node &node) {
  const Tensor &condition = typedInput(node, 0, Takes::Bools);
  const Tensor &whenTrue = node.input(1);
  const Tensor &whenFalse = node.input(2);
  node.requireSameType(whenTrue, whenFalse);
  Shape shape = broadcastShapes(node, whenTrue.shape(), whenFalse.shape());
  shape = broadcastShapes(node, shape, condition.shape());
  return map(shape, [&](Indices i) {
    auto read = [&](const Tensor &x) { return readBroadcast(x, shape, i); };
    return select(read(condition), read(whenTrue), read(whenFalse));
  });
}

static const OpFamily logicOps([](OpTable &ops) {
  using enum Takes;
  ops.add("Equal", [](const Node &node) { return equality(node, true); }).keepsRank();
  ops.add("NotEqual", [](const Node &node) { return equality(node, false); }).keepsRank();
  addBinary(ops, "Less", Numbers, operator<);
  addBinary(ops, "LessEqual", Numbers, operator<=);
  addBinary(ops, "Greater", Numbers, operator>);
  addBinary(ops, "GreaterEqual", Numbers, operator>=);
  addBinary(ops, "LogicalAnd", Bools, operator&);
  addBinary(ops, "LogicalOr", Bools, operator|);
  addUnary(ops, "LogicalNot", Bools, [](const Expr &x) { return !x; });
  ops.add("Select", selectRows).keepsRank();
  ops.add("SelectV2", selectBroadcast).keepsRank();
});
