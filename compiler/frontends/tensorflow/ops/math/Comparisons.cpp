// Comparisons and logical ops.

#include "compiler/algorithms/Broadcast.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"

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
  if (!node.boolAttr("incompatible_shape_error") &&
      areIncompatible(node.input(0).shape(), node.input(1).shape()))
    return tensorOf({}, {!wantsEqual}, DType::Bool);
  return mapBinary(node, Takes::Anything,
                   [&](Expr a, Expr b) { return wantsEqual ? a == b : a != b; });
}

static Results approximateEqual(const Node &node) {
  unifyShapes(node, node.input(0).shape(), node.input(1).shape(), "the dimensions of its inputs");
  double tolerance = node.floatAttr("tolerance");
  return mapBinary(node, Takes::Floats, [&](Expr a, Expr b) { return abs(a - b) <= tolerance; });
}

static const OpFamily comparisonOps([](OpTable &ops) {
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
  ops.add("ApproximateEqual", approximateEqual).keepsRank();
});
