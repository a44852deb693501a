// Ops that fill a shape by a rule: with one value, a sequence, repetitions or a band.

#include "compiler/frontends/tensorflow/ops/Axes.h"
#include "compiler/frontends/tensorflow/ops/Elementwise.h"

using namespace mlir;
using namespace tfaot;

constexpr llvm::StringLiteral kNeverArrives = "steps of delta do not lead from start to limit";
/// Beyond any memory, and safe to convert from a float to an index.
constexpr double kLongestRange = 0x1p48;

static Results fillWithValue(const Node &node) {
  Tensor value = scalarInput(node, 1);
  Shape shape = sizesInput(node, 0);
  requireAddressable(node, shape);
  return map(shape, [&](Indices) { return value({}); });
}

/// It is zeroed even if `init` is false, so that every run gives the same.
static Results allocateZeros(const Node &node) {
  Shape shape = sizesInput(node, 0);
  requireAddressable(node, shape);
  return filled(shape, 0, node.typeAttr("dtype"));
}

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
  node.require((steps >= 0) & (steps < kLongestRange), kNeverArrives);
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

static Results broadcastArgs(const Node &node) {
  DType dtype = node.inputs(0, 2).front().dtype();
  Shape first = sizesInput(node, 0);
  Shape shape = broadcastShapes(node, first, sizesInput(node, 1));
  return tensorOf({shape.size()}, Exprs(Indices(shape)), dtype);
}

static Results broadcastTo(const Node &node) {
  const Tensor &x = node.input(0);
  Shape shape = sizesInput(node, 1);
  requireAddressable(node, shape);
  if (x.rank() > std::ssize(shape))
    node.refuse("cannot broadcast " + describe(x.shape()) + " to " + describe(shape));
  for (auto [part, size] : llvm::zip_equal(x.shape(), Indices(shape).take_back(x.rank())))
    node.require(broadcastsTo(part, size), "cannot broadcast size {0} to {1}", {part, size});
  return map(shape, [&](Indices i) { return readBroadcast(x, shape, i); });
}

static Results tile(const Node &node) {
  const Tensor &x = node.input(0);
  Shape shape = sizesInput(node, 1);
  node.unify(shape.size(), x.rank(), "the number of multiples and the rank of its input");
  requireAddressable(node, joined(shape, x.shape()));
  for (auto [size, period] : llvm::zip_equal(shape, x.shape()))
    size = size * period;
  return map(shape, [&](Indices i) {
    Shape source;
    for (auto [index, period] : llvm::zip_equal(i, x.shape()))
      source.push_back(index % period);
    return x(source);
  });
}

static Results oneHot(const Node &node) {
  const Tensor &hot = typedInput(node, 0, Takes::Integers);
  Index depth = node.index(1);
  node.require(depth >= 0, "its depth is negative: {0}", depth);
  Tensor on = scalarInput(node, 2);
  Tensor off = scalarInput(node, 3);
  node.requireSameType(on, off);
  int64_t axis = node.axis(node.intAttr("axis", -1), hot.rank() + 1);
  return map(inserted(hot.shape(), axis, depth), [&](Indices i) {
    Expr chosen = convert(hot(removed(i, axis)), DType::Int64);
    return select(chosen == convert(i[axis], DType::Int64), on({}), off({}));
  });
}

/// A negative number of diagonals keeps them all.
static Results bandPart(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 2);
  Index below = node.index(1);
  Index above = node.index(2);
  node.require(below <= x.dim(-2), "num_lower is {0}, with only {1} rows", {below, x.dim(-2)});
  node.require(above <= x.dim(-1), "num_upper is {0}, with only {1} columns", {above, x.dim(-1)});
  return map(x.shape(), [&](Indices i) {
    Index diagonal = i.back() - i[x.rank() - 2];
    Expr isInBand = ((below < 0) | (-diagonal <= below)) & ((above < 0) | (diagonal <= above));
    return select(isInBand, x(i), 0);
  });
}

static const OpFamily patternOps([](OpTable &ops) {
  ops.add("Fill", fillWithValue).needsRank(1, 0);
  ops.add("Empty", allocateZeros);
  ops.add("Range", range).needsRank(0, 0).needsRank(1, 0).needsRank(2, 0);
  ops.add("LinSpace", linSpace).needsRank(0, 0).needsRank(1, 0).needsRank(2, 0);
  ops.add("BroadcastArgs", broadcastArgs).needsRank(0, 1).needsRank(1, 1);
  ops.add("BroadcastTo", broadcastTo);
  ops.add("Tile", tile);
  ops.add("OneHot", oneHot).needsRank(1, 0);
  ops.add("MatrixBandPart", bandPart).keepsRank();
});
