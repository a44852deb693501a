// Ops that combine the elements along some axes.

#include "compiler/frontends/tensorflow/ops/Axes.h"
#include "compiler/frontends/tensorflow/ops/BroadcastGradients.h"
#include "compiler/frontends/tensorflow/ops/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/Extremes.h"
#include "compiler/frontends/tensorflow/ops/Scan.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

namespace {
/// The axes that input 1 names.
class ReducedAxes {
public:
  explicit ReducedAxes(const Node &node)
      : isReduced(axisSetInput(node, 1, node.input(0).rank())),
        keepsDims(node.boolAttr("keep_dims", false)) {
    for (auto [reduced, size] : llvm::zip_equal(isReduced, node.input(0).shape())) {
      (reduced ? reduction : shape).push_back(size);
      if (reduced && keepsDims)
        shape.push_back(1);
    }
  }

  Index count() const { return product(reduction); }

  Tensor reduce(Combiner combiner, const Tensor &x) const {
    if (reduction.empty())
      return x;
    return tfaot::reduce(combiner, shape, reduction,
                         [&](Indices i, Indices k) { return x(interleave(i, k)); });
  }

private:
  Shape interleave(Indices kept, Indices summed) const {
    Shape source;
    for (bool reduced : isReduced) {
      source.push_back(reduced ? summed.consume_front() : kept.consume_front());
      if (reduced && keepsDims)
        kept.consume_front();
    }
    return source;
  }

  SmallVector<bool> isReduced;
  bool keepsDims;
  Shape shape, reduction;
};
} // namespace

static Results sumAlongAxes(const Node &node) {
  if (undoesOpenBroadcast(node))
    return undoBroadcast(node);
  return ReducedAxes(node).reduce(Combiner::Add, typedInput(node, 0, Takes::Numbers));
}

static Results mean(const Node &node) {
  const Tensor &x = typedInput(node, 0, Takes::Numbers);
  ReducedAxes axes(node);
  if (isFloat(x.dtype()))
    return mapUnary(axes.reduce(Combiner::Add, x),
                    [&](Expr sum) { return sum / Expr(axes.count()).like(sum); });
  // TensorFlow adds integers in 64 bits, and their mean of nothing is 0.
  DType wide = isUnsigned(x.dtype()) ? DType::UInt64 : DType::Int64;
  Tensor widened = mapUnary(x, [&](Expr element) { return convert(element, wide); });
  return mapUnary(axes.reduce(Combiner::Add, widened), [&](Expr sum) {
    return convert(sum / convert(max(axes.count(), 1), wide), x.dtype());
  });
}

static Results euclideanNorm(const Node &node) {
  Tensor squares = mapUnary(typedInput(node, 0, Takes::Floats), [](Expr x) { return x * x; });
  return mapUnary(ReducedAxes(node).reduce(Combiner::Add, squares), apply<math::SqrtOp>);
}

/// The first position of the extreme. NaN is passed over, and a line in which nothing beats the
/// finite end of the type gives 0.
static Results positionOfExtreme(const Node &node, Combiner combiner) {
  const Tensor &x = node.input(0);
  int64_t axis = node.axis(node.integer(1), x.rank());
  DType dtype = integerTypeAttr(node, "output_type", DType::Int64);
  const Index &size = x.dim(axis);
  node.require(size > 0, "axis " + Twine(axis) + " is empty");

  Shape shape = removed(x.shape(), axis);
  bool isMax = combiner == Combiner::Max;
  Expr start = convert((isMax ? leastFinite : greatestFinite)(node, x.dtype()), x.dtype());
  Tensor extremes = reduce(combiner, shape, size, [&](Indices i, Indices k) {
    return (isMax ? orderedMax : orderedMin)(start, x(inserted(i, axis, k[0])));
  });
  DType counter = (size <= INT32_MAX).isTrue() ? DType::Int32 : DType::Int64;
  Tensor firsts = reduce(Combiner::Min, shape, size, [&](Indices i, Indices k) {
    Expr isExtreme = x(inserted(i, axis, k[0])) == extremes(i);
    return select(isExtreme, convert(k[0], counter), convert(size, counter));
  });
  return map(shape,
             [&](Indices i) { return convert(select(extremes(i) == start, 0, firsts(i)), dtype); });
}

static Results runningTotals(const Node &node, Takes takes, const Expr &start,
                             Expr (*accumulate)(Expr, Expr)) {
  const Tensor &x = typedInput(node, 0, takes);
  int64_t axis = node.axis(node.integer(1), x.rank());
  bool isExclusive = node.boolAttr("exclusive", false);
  bool isReversed = node.boolAttr("reverse", false);
  const Index &size = x.dim(axis);
  auto placeOf = [&](Indices line, const Index &position) {
    return inserted(line, axis, isReversed ? size - 1 - position : position);
  };
  auto term = [&](Indices line, const Index &position) { return x(placeOf(line, position)); };
  auto keep = [&](const Scan::Step &step, ArrayRef<Buffer> totals) {
    totals[0].store(placeOf(step.line, step.position), isExclusive ? step.before : step.after);
  };
  Scan scan{removed(x.shape(), axis), size, term, convert(start, x.dtype()), accumulate};
  Tensor totals = emptyTensor(x.shape(), x.dtype());
  // The product of a block may overflow where no running product does, as after a 0.
  bool keepsOrder = node.kind() == "Cumprod" && isFloat(x.dtype());
  return (keepsOrder ? scan.serially(totals, keep) : scan.run(totals, keep)).front();
}

static Expr logOfSumOfExps(Expr a, Expr b) {
  Expr most = max(a, b);
  Expr sum = most + apply<math::Log1pOp>(apply<math::ExpOp>(min(a, b) - most));
  return select(most == lowest(most.type()), most, sum);
}

static const OpFamily reductionOps([](OpTable &ops) {
  auto addReduction = [&](StringRef kind, Takes takes, Combiner combiner) {
    ops.add(kind, [=](const Node &node) {
      return ReducedAxes(node).reduce(combiner, typedInput(node, 0, takes));
    });
  };
  ops.add("Sum", sumAlongAxes);
  addReduction("Prod", Takes::Numbers, Combiner::Mul);
  addReduction("Max", Takes::Numbers, Combiner::Max);
  addReduction("Min", Takes::Numbers, Combiner::Min);
  addReduction("Any", Takes::Bools, Combiner::Max);
  addReduction("All", Takes::Bools, Combiner::Min);
  ops.add("Mean", mean);
  ops.add("ArgMax", [](const Node &node) { return positionOfExtreme(node, Combiner::Max); });
  ops.add("ArgMin", [](const Node &node) { return positionOfExtreme(node, Combiner::Min); });
  ops.add("EuclideanNorm", euclideanNorm);
  auto addScan = [&](StringRef kind, Takes takes, Expr start, Expr (*accumulate)(Expr, Expr)) {
    ops.add(kind, [=](const Node &node) { return runningTotals(node, takes, start, accumulate); })
        .keepsRank();
  };
  addScan("Cumsum", Takes::Numbers, 0, operator+);
  addScan("Cumprod", Takes::Numbers, 1, operator*);
  addScan("CumulativeLogsumexp", Takes::Floats, -std::numeric_limits<double>::infinity(),
          logOfSumOfExps);
});
