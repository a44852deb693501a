// Named integrals: Dawson's, Fresnel's, Spence's and the exponential one.

#include "compiler/frontends/tensorflow/ops/common/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/math/Special.h"

#include <numbers>

using namespace mlir;
using namespace tfaot;
using namespace tfaot::special;
using std::numbers::pi;

/// This many terms of an asymptotic series, such as the sum of k! / t^k, give full precision
/// once t is at least their number.
constexpr Terms kDivergentTerms = {18, 38};
/// Fresnel's series cancel too much at greater phases.
constexpr int kPhaseSeriesUpTo = 5;
constexpr Terms kPhaseTerms = {12, 18};

static Expr isAsymptotic(const Expr &t) { return !(t < kDivergentTerms.of(t)); }

/// `first` plus the sum of t^k / (k! (k + offset)) from k = 1.
static Expr integratedExponential(const Expr &first, const Expr &t, double offset) {
  return converge({first, Format(t).constant(1)}, [&](const Expr &k, Carried last) {
    Expr power = last[1] * (t / k);
    return Exprs{last[0] + power / (k + offset), power};
  });
}

static Expr exponentialIntegral(const Expr &x) {
  auto far = [&] { return powerSeries(1 / x, kDivergentTerms, factorial) * exp(x) / x; };
  auto near = [&] {
    Expr sum = integratedExponential(Format(x).constant(0), max(x, 0), 0);
    return sum + (log(x) + std::numbers::egamma);
  };
  return branch(isAsymptotic(x), far, near);
}

static Expr dawson(const Expr &x) {
  auto coefficient = [](int k) { return std::tgamma(k + 0.5) / std::sqrt(pi); };
  auto far = [&] { return powerSeries(1 / (x * x), kDivergentTerms, coefficient) / x; };
  auto near = [&] {
    return x * exp(-x * x) * integratedExponential(Format(x).constant(2), x * x, 0.5);
  };
  return branch(isAsymptotic(x * x), far, near) / 2;
}

/// The integral of the cosine for a `parity` of 0, and of the sine for 1. Far out it is 1/2 and a
/// wave whose amplitudes f and g are integrals too: see the NIST handbook, 7.5 and 7.7.
template <int parity>
static Expr fresnel(const Expr &x) {
  Expr phase = pi / 2 * x * x;
  auto near = [&] {
    auto coefficient = [](int k) {
      return 1 / (factorial(2 * k + parity) * (4 * k + 2 * parity + 1));
    };
    return powerSeries(-phase * phase, kPhaseTerms, coefficient) * (parity == 0 ? x : x * phase);
  };
  auto far = [&] {
    Exprs amplitudes = gaussianIntegrals(Format(x), 2, [&](const Expr &square) {
      Expr u = square / phase;
      return Exprs{1 / (1 + u * u), u / (1 + u * u)};
    });
    auto [f, g] = std::tie(amplitudes[0], amplitudes[1]);
    Expr sine = sin(phase);
    Expr cosine = cos(phase);
    Expr wave = parity == 0 ? f * sine - g * cosine : -f * cosine - g * sine;
    Expr size = 0.5 + select(phase == kInfinity, 0, wave / (pi * sqrt(2 * phase)));
    return elementary::copySign(size, x);
  };
  return branch(phase <= kPhaseSeriesUpTo, near, far);
}

/// The dilogarithm of 1 - x, as a series in log(x). Beyond 1/2 and 2, x is reflected or inverted.
static Expr spence(const Expr &x) {
  Expr logarithm = log(x);
  Expr isInverted = x > 2;
  Expr within = select(isInverted, 1 / x, x);
  Expr logWithin = select(isInverted, -logarithm, logarithm);
  Expr u = -select(within < 0.5, apply<math::Log1pOp>(-within), logWithin);
  auto coefficient = [](int k) { return kBernoulli[k] / factorial(2 * k + 3); };
  Expr sum = u + u * u * (u * powerSeries(u * u, kBernoulliTerms, coefficient) - 0.25);
  sum = select(within < 0.5, pi * pi / 6 + select(x == 0, 0, logWithin * u) - sum, sum);
  return select(isInverted, -sum - logarithm * logarithm / 2, sum);
}

static const OpFamily specialIntegralOps([](OpTable &ops) {
  addIterative(ops, "Dawsn", dawson);
  addIterative(ops, "Expint", exponentialIntegral);
  addIterative(ops, "FresnelCos", fresnel<0>);
  addIterative(ops, "FresnelSin", fresnel<1>);
  addUnary(ops, "Spence", Takes::Floats, spence);
});
