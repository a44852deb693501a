// The gradients of activations and of other functions of one element. `dy` is the gradient of the
// result, `x` the function's argument and `y` its result.

#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/nn/Activations.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// These ops do not broadcast.
static Tensor mapPairs(const Node &node, Takes takes, function_ref<Expr(Expr, Expr)> formula) {
  const Tensor &a = typedInput(node, 0, takes);
  const Tensor &b = node.input(1);
  node.requireSameType(a, b);
  return map(unifyShapes(node, a.shape(), b.shape(), "the dimensions of its inputs"),
             [&](Indices i) {
               Expr first = a(i);
               return formula(first, b(i));
             });
}

/// Multiplies by 0 or 1, so that a NaN or infinite gradient gives NaN even where it is masked.
static Expr passedIf(const Expr &passes, const Expr &dy) {
  return dy * select(passes, Expr(1).like(dy), 0);
}

static Results leakyReluGrad(const Node &node) {
  double alpha = node.floatAttr("alpha");
  return mapPairs(node, Takes::Floats,
                  [&](Expr dy, Expr x) { return select(x > 0, dy, dy * alpha); });
}

static const OpFamily activationGradientOps([](OpTable &ops) {
  using enum Takes;
  auto add = [&](StringRef kind, Takes takes, Expr (*formula)(Expr, Expr)) {
    ops.add(kind, [=](const Node &node) { return mapPairs(node, takes, formula); }).keepsRank();
  };
  add("ReluGrad", Numbers, [](Expr dy, Expr x) { return passedIf(x > 0, dy); });
  add("Relu6Grad", Numbers, [](Expr dy, Expr x) { return passedIf((x > 0) & (x < 6), dy); });
  ops.add("LeakyReluGrad", leakyReluGrad).keepsRank();
  add("EluGrad", Floats, [](Expr dy, Expr y) { return select(y < 0, dy * (y + 1), dy); });
  add("SeluGrad", Floats,
      [](Expr dy, Expr y) { return dy * select(y < 0, y + kSeluScale * kSeluAlpha, kSeluScale); });
  add("SoftplusGrad", Floats, [](Expr dy, Expr x) { return dy * sigmoid(x); });
  add("SoftsignGrad", Floats, [](Expr dy, Expr x) { return dy / ((1 + abs(x)) * (1 + abs(x))); });

  add("SigmoidGrad", Floats, [](Expr y, Expr dy) { return dy * y * (1 - y); });
  add("TanhGrad", Floats, [](Expr y, Expr dy) { return dy * (1 - y * y); });
  // A gradient of 0 stays 0, even at a pole.
  add("SqrtGrad", Floats, [](Expr y, Expr dy) { return select(dy == 0, 0, 0.5 * dy / y); });
  add("RsqrtGrad", Floats,
      [](Expr y, Expr dy) { return select(dy == 0, 0, -0.5 * (dy * y) * (y * y)); });
  for (StringRef kind : {"ReciprocalGrad", "InvGrad"})
    add(kind, Floats, [](Expr y, Expr dy) { return select(dy == 0, 0, -dy * (y * y)); });
});
