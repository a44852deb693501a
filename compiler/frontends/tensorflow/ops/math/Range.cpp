// Evenly spaced numbers.

#include "compiler/algorithms/Checks.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

constexpr llvm::StringLiteral kNeverArrives = "steps of delta do not lead from start to limit";
/// Beyond any memory, and safe to convert from a float to an index.
constexpr double kMaxRangeLength = 0x1p48;

static Tensor integerRange(const Node &node, DType dtype) {
  Index start = node.index(0);
  Index limit = node.index(1);
  Index delta = node.index(2);
  Index direction = min(max(delta, -1), 1);
  Index span = (limit - start) * direction;
  node.require((delta != 0) & (span >= 0), kNeverArrives);
  return map(ceilDiv(span, delta * direction),
             [&](Indices i) { return convert(start + i[0] * delta, dtype); });
}

static Tensor floatRange(const Node &node) {
  Expr start = node.scalar(0);
  Expr limit = node.scalar(1);
  Expr delta = node.scalar(2);
  Expr steps = (limit - start) / delta;
  node.require((steps >= 0) & (steps < kMaxRangeLength), kNeverArrives);
  Expr whole = convert(steps, DType::Int64);
  Index size = Index::of(select(whole.like(steps) < steps, whole + 1, whole));
  return map(size, [&](Indices i) { return start + Expr(i[0]).like(delta) * delta; });
}

static Results range(const Node &node) {
  DType dtype = node.inputs(0, 3).front().dtype();
  return isFloat(dtype) ? floatRange(node) : integerRange(node, dtype);
}

static Results linSpace(const Node &node) {
  node.requireFloat(node.inputs(0, 2).front());
  Expr start = node.scalar(0);
  Expr stop = node.scalar(1);
  Index count = node.index(2);
  node.require(count > 0, "num must be positive, and is {0}", count);
  requireAddressable(node, count);
  Expr step = (stop - start) / Expr(count - 1).like(start);
  return map(count, [&](Indices i) {
    Expr between = start + Expr(i[0]).like(step) * step;
    return select(i[0] == 0, start, select(i[0] == count - 1, stop, between));
  });
}

static const OpFamily rangeOps([](OpTable &ops) {
  ops.add("Range", range).needsRank(0, 0).needsRank(1, 0).needsRank(2, 0);
  ops.add("LinSpace", linSpace).needsRank(0, 0).needsRank(1, 0).needsRank(2, 0);
});
