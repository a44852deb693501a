// Cumulative sums and products.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Scan.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

using Accumulate = Expr (*)(Expr, Expr);

static Results cumulativeScan(const Node &node, Takes takes, const Expr &start,
                              Accumulate accumulate) {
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
  bool keepsOrder = accumulate == Accumulate(operator*) && isFloat(x.dtype());
  return (keepsOrder ? scan.serially(totals, keep) : scan.run(totals, keep)).front();
}

static Expr logOfSumOfExps(Expr a, Expr b) {
  Expr maximum = max(a, b);
  Expr sum = maximum + apply<math::Log1pOp>(apply<math::ExpOp>(min(a, b) - maximum));
  return select(maximum == lowest(maximum.type()), maximum, sum);
}

static const OpFamily cumsumOps([](OpTable &ops) {
  auto addScan = [&](StringRef kind, Takes takes, Expr start, Accumulate accumulate) -> OpEntry & {
    return ops
        .add(kind, [=](const Node &node) { return cumulativeScan(node, takes, start, accumulate); })
        .keepsRank();
  };
  addScan("Cumsum", Takes::Numbers, 0, operator+).linear();
  addScan("Cumprod", Takes::Numbers, 1, operator*);
  addScan("CumulativeLogsumexp", Takes::Floats, -std::numeric_limits<double>::infinity(),
          logOfSumOfExps);
});
