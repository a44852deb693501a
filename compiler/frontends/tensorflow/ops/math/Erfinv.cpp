// The quantiles of the normal distribution.

#include "compiler/frontends/tensorflow/ops/common/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/math/Special.h"

#include <numbers>

using namespace mlir;
using namespace tfaot;
using namespace tfaot::special;

/// Hastings's estimate (Abramowitz and Stegun 26.2.23) has three digits, and each of Halley's steps
/// triples them. `centered` is p - 1/2, which may be known better than `p`.
static Expr normalQuantile(const Expr &p, const Expr &centered) {
  const double rootOfTwoPi = std::sqrt(2 * std::numbers::pi);
  Expr tail = min(p, 1 - p);
  Expr logTail = log(tail);
  Expr t = sqrt(-2 * logTail);
  Expr estimate = t - elementary::polynomial(t, {2.515517, 0.802853, 0.010328}) /
                          elementary::polynomial(t, {1, 1.432788, 0.189269, 0.001308});
  Expr z = select(tail > 0.47, abs(centered) * rootOfTwoPi, estimate);
  for (int steps = Format(p).isSingle ? 1 : 2; steps > 0; --steps) {
    Expr scaled = z / std::numbers::sqrt2;
    // Relative to the tail, since the difference itself may be denormal.
    Expr excess = select(tail > 0.25, (abs(centered) - apply<math::ErfOp>(scaled) / 2) / tail,
                         apply<math::ErfcOp>(scaled) / (2 * tail) - 1);
    Expr newton = excess * rootOfTwoPi * exp(z * z / 2 + logTail);
    z = z + newton / (1 - z * newton / 2);
  }
  return elementary::copySign(select(tail == 0, kInfinity, z), centered);
}

static const OpFamily erfinvOps([](OpTable &ops) {
  addUnary(ops, "Ndtri", Takes::Floats, [](const Expr &p) { return normalQuantile(p, p - 0.5); });
  addUnary(ops, "Erfinv", Takes::Floats,
           [](const Expr &x) { return normalQuantile(x / 2 + 0.5, x / 2) / std::numbers::sqrt2; });
});
