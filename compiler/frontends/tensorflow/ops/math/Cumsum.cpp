// Cumulative sums and products.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Scan.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

namespace {

struct ScanOperator {
  Takes takes;
  Expr identity;
  Expr (*accumulate)(Expr, Expr);
  /// Whether floats must be combined strictly in order.
  bool isOrderSensitive = false;
};

} // namespace

static Results cumulativeScan(const Node &node, ScanOperator op) {
  const Tensor &x = typedInput(node, 0, op.takes);
  int64_t axis = node.axis(node.integer(1), x.rank());
  bool isExclusive = node.boolAttr("exclusive");
  bool isReversed = node.boolAttr("reverse");
  const Index &size = x.dim(axis);
  auto placeOf = [&](Indices line, const Index &position) {
    return inserted(line, axis, isReversed ? size - 1 - position : position);
  };
  auto term = [&](Indices line, const Index &position) { return x(placeOf(line, position)); };
  auto keep = [&](const Scan::Step &step, ArrayRef<Buffer> totals) {
    totals[0].store(placeOf(step.line, step.position), isExclusive ? step.before : step.after);
  };
  Scan scan{removed(x.shape(), axis), size, term, convert(op.identity, x.dtype()), op.accumulate};
  Tensor totals = emptyTensor(x.shape(), x.dtype());
  bool keepsOrder = op.isOrderSensitive && isFloat(x.dtype());
  return (keepsOrder ? scan.serially(totals, keep) : scan.run(totals, keep)).front();
}

static Expr logOfSumOfExps(Expr a, Expr b) {
  Expr maximum = max(a, b);
  Expr sum = maximum + apply<math::Log1pOp>(apply<math::ExpOp>(min(a, b) - maximum));
  return select(maximum == lowest(maximum.type()), maximum, sum);
}

static const OpFamily cumsumOps([](OpTable &ops) {
  ops.add("Cumsum", cumulativeScan, {Takes::Numbers, 0, operator+}).keepsRank().linear();
  // The product of a block may overflow where no running product does, as after a 0.
  ops.add("Cumprod", cumulativeScan, {Takes::Numbers, 1, operator*, /*isOrderSensitive=*/true})
      .keepsRank();
  ops.add("CumulativeLogsumexp", cumulativeScan, {Takes::Floats, -INFINITY, logOfSumOfExps})
      .keepsRank();
});
