// The logarithm of the gamma function, and its derivatives.

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/math/Special.h"

#include <numbers>

using namespace mlir;
using namespace tfaot;
using namespace tfaot::special;
using std::numbers::pi;

static Expr isWhole(const Expr &x) { return x == floor(x); }
/// From -1/2 to 1/2, and exact.
static Expr offsetFromWhole(const Expr &x) { return x - apply<math::RoundEvenOp>(x); }

Expr special::stirlingRemainder(const Expr &x) {
  auto coefficient = [](int k) { return kBernoulli[k] / ((2 * k + 2) * (2 * k + 1)); };
  return powerSeries(1 / (x * x), kBernoulliTerms, coefficient) / x + std::log(2 * pi) / 2;
}

/// log(Gamma(2 + z)), for z from -1/2 to 1/2.
static Expr logGammaNearTwo(const Expr &z) {
  return z * powerSeries(-z, {12, 26}, [](int k) {
           return k == 0 ? 1 - std::numbers::egamma : (1 - std::riemann_zeta(k + 1)) / (k + 1);
         });
}

/// Small arguments are moved next to 2 by Gamma(x + 1) = x Gamma(x), which keeps the zeros exact.
Expr special::logGammaOfPositive(const Expr &x) {
  Expr product = select(x < 0.5, x * (x + 1), select(x < 1.5, x, 1));
  for (int step = 1; step < kAsymptoticFrom - 1; ++step)
    product = select(x - step >= 1.5, product * (x - step), product);
  Expr z = x - roundHalfUp(x);
  Expr isLarge = x >= kAsymptoticFrom;
  Expr logarithm = log(select(isLarge, x, product));
  return select(isLarge, (x - 0.5) * (logarithm - 1) + (stirlingRemainder(x) - 0.5),
                logGammaNearTwo(z) + select(x < 1.5, -logarithm, logarithm));
}

/// Gamma(x) Gamma(-x) = -pi / (x sin(pi x))
static Expr logGamma(const Expr &x) {
  Expr ofMagnitude = logGammaOfPositive(abs(x));
  Expr reflected = -log(abs(sin(pi * offsetFromWhole(x))) / pi) - log(-x) - ofMagnitude;
  return select(x > 0, ofMagnitude, select(isWhole(x), kInfinity, reflected));
}

static Expr digammaOfPositive(const Expr &x) {
  Expr far = x + kAsymptoticFrom;
  Expr t = 1 / (far * far);
  Expr sum = 0.5 / far +
             t * powerSeries(t, kBernoulliTerms, [](int k) { return kBernoulli[k] / (2 * k + 2); });
  for (int step : llvm::reverse(llvm::seq(kAsymptoticFrom)))
    sum = sum + 1 / (x + step);
  return log(far) - sum;
}

/// digamma(1 - x) - digamma(x) = pi cot(pi x)
static Expr digamma(const Expr &x) {
  Expr ofPositive = digammaOfPositive(select(x > 0, x, 1 - x));
  Expr angle = pi * offsetFromWhole(x);
  Expr reflected = ofPositive - pi * cos(angle) / sin(angle);
  return select(x > 0, ofPositive, select(isWhole(x), kNaN, reflected));
}

/// The sum of (q + k)^-s over all k from 0: the first terms, and Euler and Maclaurin's tail.
static Expr zetaOfPositive(const Expr &s, const Expr &q) {
  Expr zero = Format(s).constant(0);
  Exprs head = forRange(0, kAsymptoticFrom + 1, {zero, zero}, [&](const Index &k, Carried sums) {
    Expr base = q + Expr(k).like(q);
    return Exprs{sums[0] + sums[1], createOrFold<math::PowFOp>(base.value(), (-s).value())};
  });
  const Expr &last = head[1];
  Expr far = q + kAsymptoticFrom;
  Expr tail = far / (s - 1) + 0.5;
  Expr derivative = s / far;
  for (int k : llvm::seq(kBernoulliTerms.f64)) {
    tail = tail + derivative * (kBernoulli[k] / factorial(2 * k + 2));
    derivative = derivative * ((s + (2 * k + 1)) / far) * ((s + (2 * k + 2)) / far);
  }
  return head[0] + select(last == 0, 0, last * tail);
}

/// The Hurwitz zeta function. The terms with a negative base, which need a whole `s`, are a
/// difference of two more.
static Expr zeta(const Expr &s, const Expr &q) {
  Expr isEven = isWhole(s / 2);
  Expr sum = zetaOfPositive(s, select(q < 0, q - floor(q), q));
  auto withNegativeBases = [&] {
    Expr mirrored = zetaOfPositive(s, floor(q) + 1 - q) - zetaOfPositive(s, 1 - q);
    Expr total = select(isWhole(s), sum + select(isEven, mirrored, -mirrored), kNaN);
    return select(isWhole(q), select(isEven, Format(s).constant(kInfinity), kNaN), total);
  };
  Expr value = branch(q <= 0, withNegativeBases, [&] { return sum; });
  return select(s == 1, kInfinity, select(s < 1, kNaN, value));
}

static Expr polygamma(const Expr &n, const Expr &x) {
  auto derivative = [&] {
    Expr magnitude = exp(logGammaOfPositive(n + 1)) * zeta(n + 1, x);
    return select(isWhole((n + 1) / 2), magnitude, -magnitude);
  };
  return select(isWhole(n) & (n >= 0),
                branch(n == 0, [&] { return digamma(x); }, derivative), kNaN);
}

static const OpFamily gammaOps([](OpTable &ops) {
  addUnary(ops, "Lgamma", Takes::Floats, logGamma);
  addUnary(ops, "Digamma", Takes::Floats, digamma);
  addIterative(ops, "Polygamma", polygamma);
  addIterative(ops, "Zeta", zeta);
});
