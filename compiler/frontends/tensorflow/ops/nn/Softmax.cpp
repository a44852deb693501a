// Softmax along the last axis, and its logarithm.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

static Tensor reduceRows(Combiner combiner, const Tensor &x) {
  return reduce(combiner, x.shape().drop_back(), x.dim(-1),
                [&](Indices row, Indices column) { return x(joined(row, column)); });
}

namespace {

/// What Softmax and LogSoftmax start from. Subtracting each row's maximum keeps `exp` in range.
struct Exponentials {
  explicit Exponentials(const Node &node)
      : logits(inputOfRankAtLeast(node, 0, 1, Takes::Floats)),
        maxima(reduceRows(Combiner::Max, logits)),
        terms(map(logits.shape(), [&](Indices i) { return apply<math::ExpOp>(shifted(i)); })),
        totals(reduceRows(Combiner::Add, terms)) {}

  Expr shifted(Indices i) const { return logits(i) - maxima(i.drop_back()); }

  Tensor logits, maxima, terms, totals;
};

} // namespace

static Results softmax(const Node &node) {
  Exponentials rows(node);
  Tensor scales = mapUnary(rows.totals, [](Expr total) { return 1 / total; });
  return map(rows.terms.shape(), [&](Indices i) { return rows.terms(i) * scales(i.drop_back()); });
}

static Results logSoftmax(const Node &node) {
  Exponentials rows(node);
  Tensor logs = mapUnary(rows.totals, apply<math::LogOp>);
  return map(rows.terms.shape(), [&](Indices i) { return rows.shifted(i) - logs(i.drop_back()); });
}

static const OpFamily softmaxOps([](OpTable &ops) {
  ops.add("Softmax", softmax).keepsRank();
  ops.add("LogSoftmax", logSoftmax).keepsRank();
});
