// The rules by which training changes one element of a variable and of its slots.

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/WriteVariable.h"
#include "compiler/frontends/tensorflow/ops/state/ApplyOptimizer.h"

using namespace mlir;
using namespace tfaot;

namespace tfaot::rules {
namespace {

Expr root(const Expr &x) { return apply<math::SqrtOp>(x); }

/// The next value of a moving average.
Expr blend(const Expr &average, const Expr &x, const Expr &decay) {
  return average + (x - average) * (1 - decay);
}

/// Moves `x` toward 0 by `amount`, and no further.
Expr shrink(const Expr &x, const Expr &amount) { return signum(x) * max(abs(x) - amount, 0); }

Exprs gradientDescent(const OptimizerStep &step) {
  auto [var] = step.slots<1>();
  auto [rate] = step.scalars<1>();
  return {var - step.grad * rate};
}

Exprs momentum(const OptimizerStep &step) {
  auto [var, velocity] = step.slots<2>();
  auto [rate, decay] = step.scalars<2>();
  velocity = velocity * decay + step.grad;
  bool looksAhead = step.node.boolAttr("use_nesterov");
  return {var - (looksAhead ? step.grad + velocity * decay : velocity) * rate, velocity};
}

Exprs kerasMomentum(const OptimizerStep &step) {
  auto [var, velocity] = step.slots<2>();
  auto [rate, decay] = step.scalars<2>();
  velocity = velocity * decay - step.grad * rate;
  bool looksAhead = step.node.boolAttr("use_nesterov");
  return {var + (looksAhead ? velocity * decay - step.grad * rate : velocity), velocity};
}

/// With a fourth slot it is AMSGrad, which divides by the largest `v` so far.
Exprs adam(const OptimizerStep &step) {
  auto [var, m, v] = step.slots<3>();
  auto [beta1Power, beta2Power, rate, beta1, beta2, epsilon] = step.scalars<6>();
  m = blend(m, step.grad, beta1);
  v = blend(v, step.grad * step.grad, beta2);
  Exprs next{var, m, v};
  if (step.slotValues.size() > next.size())
    next.push_back(orderedMax(step.slotValues.back(), v));
  Expr direction = step.node.boolAttr("use_nesterov") ? blend(m, step.grad, beta1) : m;
  Expr corrected = rate * root(1 - beta2Power) / (1 - beta1Power);
  next.front() = var - direction * corrected / (root(next.back()) + epsilon);
  return next;
}

Exprs adaMax(const OptimizerStep &step) {
  auto [var, m, v] = step.slots<3>();
  auto [beta1Power, rate, beta1, beta2, epsilon] = step.scalars<5>();
  m = blend(m, step.grad, beta1);
  v = orderedMax(beta2 * v, abs(step.grad));
  return {var - rate / (1 - beta1Power) * (m / (v + epsilon)), m, v};
}

/// The second version adds an epsilon.
Exprs adagrad(const OptimizerStep &step) {
  auto [var, squares] = step.slots<2>();
  auto [rate] = step.scalars<1>();
  if (step.node.boolAttr("update_slots"))
    squares = squares + step.grad * step.grad;
  Expr epsilon = step.scalarValues.size() > 1 ? step.scalarValues[1] : Expr(0);
  return {var - step.grad * rate / (root(squares) + epsilon), squares};
}

Exprs adagradDualAveraging(const OptimizerStep &step) {
  auto [var, sum, squares] = step.slots<3>();
  auto [rate, l1, l2, count] = step.scalars<4>();
  sum = sum + step.grad;
  squares = squares + step.grad * step.grad;
  return {-rate * shrink(sum, count * max(l1, 0)) / (l2 * count * rate + root(squares)), sum,
          squares};
}

Exprs adadelta(const OptimizerStep &step) {
  auto [var, squares, moves] = step.slots<3>();
  auto [rate, decay, epsilon] = step.scalars<3>();
  squares = blend(squares, step.grad * step.grad, decay);
  Expr move = root(moves + epsilon) / root(squares + epsilon) * step.grad;
  return {var - move * rate, squares, blend(moves, move * move, decay)};
}

Exprs rmsProp(const OptimizerStep &step) {
  auto [var, squares, velocity] = step.slots<3>();
  auto [rate, decay, inertia, epsilon] = step.scalars<4>();
  squares = blend(squares, step.grad * step.grad, decay);
  velocity = velocity * inertia + step.grad * rate / root(squares + epsilon);
  return {var - velocity, squares, velocity};
}

Exprs centeredRmsProp(const OptimizerStep &step) {
  auto [var, mean, squares, velocity] = step.slots<4>();
  auto [rate, decay, inertia, epsilon] = step.scalars<4>();
  mean = blend(mean, step.grad, decay);
  squares = blend(squares, step.grad * step.grad, decay);
  velocity = velocity * inertia + step.grad * rate / root(squares - mean * mean + epsilon);
  return {var - velocity, mean, squares, velocity};
}

/// The second version has a shrinkage before its last scalar.
Exprs ftrl(const OptimizerStep &step) {
  auto [var, squares, linear] = step.slots<3>();
  auto [rate, l1, l2, fourth] = step.scalars<4>();
  Expr ratePower = step.scalarValues.back();
  Expr shrinkage = step.scalarValues.size() > 4 ? fourth : Expr(0).like(var);
  bool isScaled = step.node.boolAttr("multiply_linear_by_lr");
  step.node.require(
      (isScaled ? rate >= 0 : rate > 0) & (l1 >= 0) & (l2 >= 0) & (shrinkage >= 0) &
          (ratePower <= 0),
      "its rate must be positive, its penalties not negative, and lr_power at most 0");
  // Either everything is times the rate, or the curvature is over it.
  Expr scale = isScaled ? rate : Expr(1).like(var);
  auto curvature = [&](const Expr &x) {
    Expr power = select(ratePower == -0.5, root(x),
                        createOrFold<math::PowFOp>(x.value(), (-ratePower).value()));
    return isScaled ? power : power / rate;
  };
  Expr next = squares + step.grad * step.grad;
  linear = linear + (step.grad + 2 * shrinkage * var) * scale -
           (curvature(next) - curvature(squares)) * var;
  Expr moved = -shrink(linear, l1 * scale) / (curvature(next) + 2 * l2 * scale);
  return {select(abs(linear) > l1 * scale, moved, 0), next, linear};
}

Expr proximalStep(const OptimizerStep &step, const Expr &var, const Expr &rate) {
  auto [baseRate, l1, l2] = step.scalars<3>();
  return shrink(var - step.grad * rate, rate * max(l1, 0)) / (1 + l2 * rate);
}

Exprs proximalGradientDescent(const OptimizerStep &step) {
  auto [var] = step.slots<1>();
  auto [rate] = step.scalars<1>();
  return {proximalStep(step, var, rate)};
}

Exprs proximalAdagrad(const OptimizerStep &step) {
  auto [var, squares] = step.slots<2>();
  auto [rate, l1, l2] = step.scalars<3>();
  step.node.require((rate > 0) & (l1 >= 0) & (l2 >= 0),
                    "its rate must be positive, and its penalties not negative");
  squares = squares + step.grad * step.grad;
  return {proximalStep(step, var, rate / root(squares)), squares};
}

/// AddSign and PowerSign go faster where the gradient has the sign of its average.
template <bool isAdditive>
Exprs bySign(const OptimizerStep &step) {
  auto [var, m] = step.slots<2>();
  auto [rate, base, signDecay, beta] = step.scalars<4>();
  m = blend(m, step.grad, beta);
  Expr agreement = signDecay * signum(step.grad) * signum(m);
  Expr factor = isAdditive ? base + agreement : apply<math::ExpOp>(base * agreement);
  return {var - rate * factor * step.grad, m};
}

} // namespace
} // namespace tfaot::rules

static const OpFamily optimizerOps([](OpTable &ops) {
  enum Forms : uint8_t { Dense = 0, Sparse = 1, ResourcesOnly = 2 };
  auto add = [&](StringRef name, Optimizer optimizer, unsigned forms) {
    auto addForm = [&](StringRef form, void (Optimizer::*apply)(const Node &) const) {
      std::string kind = (form + name).str();
      addUpdate(ops, forms & ResourcesOnly ? "" : kind, "Resource" + kind, Arithmetic::General,
                [=](const Node &node) { (optimizer.*apply)(node); });
    };
    addForm("Apply", &Optimizer::applyToAll);
    if (forms & Sparse)
      addForm("SparseApply", &Optimizer::applyToRows);
  };
  // The rule, the number of slots, and which input is the gradient.
  add("GradientDescent", {rules::gradientDescent, 1, 2}, Dense);
  add("Momentum", {rules::momentum, 2, 3}, Sparse);
  add("KerasMomentum", {rules::kerasMomentum, 2, 3}, Sparse | ResourcesOnly);
  add("Adam", {rules::adam, 3, 9}, Dense);
  add("AdamWithAmsgrad", {rules::adam, 4, 10}, ResourcesOnly);
  add("AdaMax", {rules::adaMax, 3, 8}, Dense);
  add("Adagrad", {rules::adagrad, 2, 3}, Sparse);
  add("AdagradV2", {rules::adagrad, 2, 4}, Sparse);
  add("AdagradDA", {rules::adagradDualAveraging, 3, 3}, Sparse);
  add("Adadelta", {rules::adadelta, 3, 6}, Sparse);
  add("RMSProp", {rules::rmsProp, 3, 7}, Sparse);
  add("CenteredRMSProp", {rules::centeredRmsProp, 4, 8}, Sparse);
  add("Ftrl", {rules::ftrl, 3, 3}, Sparse);
  add("FtrlV2", {rules::ftrl, 3, 3}, Sparse);
  add("ProximalGradientDescent", {rules::proximalGradientDescent, 1, 4}, Sparse);
  add("ProximalAdagrad", {rules::proximalAdagrad, 2, 5}, Sparse);
  add("AddSign", {rules::bySign<true>, 2, 6}, Dense);
  add("PowerSign", {rules::bySign<false>, 2, 6}, Dense);
});
