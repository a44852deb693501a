// Activation functions.

#include "compiler/frontends/tensorflow/ops/nn/Activations.h"

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"

using namespace mlir;
using namespace tfaot;

static Expr elu(const Expr &x) { return select(x < 0, apply<math::ExpM1Op>(x), x); }

static Expr selu(const Expr &x) {
  return select(x < 0, kSeluScale * kSeluAlpha * apply<math::ExpM1Op>(x), kSeluScale * x);
}

/// log(1 + exp(x)), in a form that cannot overflow.
static Expr softplus(const Expr &x) {
  Expr excess = apply<math::Log1pOp>(apply<math::ExpOp>(-abs(x)));
  return max(x, 0) + excess;
}

static Results leakyRelu(const Node &node) {
  double alpha = node.floatAttr("alpha");
  return mapUnary(typedInput(node, 0, Takes::Floats),
                  [&](Expr x) { return select(x > 0, x, x * alpha); });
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
});
