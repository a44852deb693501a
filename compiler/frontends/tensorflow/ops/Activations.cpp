// Activation functions.

#include "compiler/frontends/tensorflow/ops/Activations.h"

#include "compiler/frontends/tensorflow/ops/Axes.h"
#include "compiler/frontends/tensorflow/ops/Elementwise.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

static Expr elu(const Expr &x) { return select(x < 0, apply<math::ExpM1Op>(x), x); }

static Expr selu(const Expr &x) {
  return select(x < 0, kSeluScale * kSeluAlpha * apply<math::ExpM1Op>(x), kSeluScale * x);
}

Expr tfaot::sigmoid(const Expr &x) { return 1 / (1 + apply<math::ExpOp>(-x)); }

/// log(1 + exp(x)), in a form that cannot overflow.
static Expr softplus(const Expr &x) {
  Expr excess = apply<math::Log1pOp>(apply<math::ExpOp>(-abs(x)));
  return max(x, 0) + excess;
}

static Results leakyRelu(const Node &node) {
  double alpha = node.floatAttr("alpha", 0.2F);
  return mapUnary(typedInput(node, 0, Takes::Floats),
                  [&](Expr x) { return select(x > 0, x, x * alpha); });
}

static Tensor reduceRows(Combiner combiner, const Tensor &x) {
  return reduce(combiner, x.shape().drop_back(), x.dim(-1),
                [&](Indices row, Indices column) { return x(joined(row, column)); });
}

namespace {
/// What both kinds of softmax start from. Taking away each row's peak keeps `exp` in range.
struct Exponentials {
  explicit Exponentials(const Node &node)
      : logits(inputOfRankAtLeast(node, 0, 1, Takes::Floats)),
        peaks(reduceRows(Combiner::Max, logits)),
        terms(map(logits.shape(), [&](Indices i) { return apply<math::ExpOp>(shifted(i)); })),
        totals(reduceRows(Combiner::Add, terms)) {}

  Expr shifted(Indices i) const { return logits(i) - peaks(i.drop_back()); }

  Tensor logits, peaks, terms, totals;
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

static const OpFamily activationOps([](OpTable &ops) {
  using enum Takes;
  addUnary(ops, "Relu", Numbers, [](const Expr &x) { return max(x, 0); });
  addUnary(ops, "Relu6", Numbers, [](const Expr &x) { return clamp(x, 0, 6); });
  addUnary(ops, "Elu", Floats, elu);
  addUnary(ops, "Selu", Floats, selu);
  addUnary(ops, "Sigmoid", Floats, sigmoid);
  addUnary(ops, "Softplus", Floats, softplus);
  addUnary(ops, "Softsign", Floats, [](const Expr &x) { return x / (1 + abs(x)); });
  ops.add("LeakyRelu", leakyRelu).keepsRank();
  ops.add("Softmax", softmax).keepsRank();
  ops.add("LogSoftmax", logSoftmax).keepsRank();
});
