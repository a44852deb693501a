// Bessel's functions of orders 0 and 1.

#include "compiler/frontends/tensorflow/ops/common/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/math/Special.h"

#include <numbers>

using namespace mlir;
using namespace tfaot;
using namespace tfaot::special;
using std::numbers::pi;

/// Enough for the series of I on both sides of x = terms / 2. There the least term of the
/// asymptotic one, about e^-2x, is below the last bit.
constexpr Terms kGrowingTerms = {18, 38};
/// The series of J and Y, and of K, cancel too much beyond these.
constexpr int kWaveSeriesUpTo = 4, kDecaySeriesUpTo = 2;
constexpr Terms kBesselTerms = {11, 17};

/// The sum of weight(k) (x/2)^order (sign x^2/4)^k / (k! (k + order)!)
static Expr ascendingSeries(int order, const Expr &x, int sign, Terms terms,
                            function_ref<double(int)> weight) {
  Expr sum = powerSeries(x * x * (sign / 4.0), terms,
                         [&](int k) { return weight(k) / (factorial(k) * factorial(k + order)); });
  return order == 0 ? sum : x / 2 * sum;
}

/// I for a `sign` of 1, and J for -1.
static Expr firstKindSeries(int order, const Expr &x, int sign, Terms terms) {
  return ascendingSeries(order, x, sign, terms, [](int) { return 1; });
}

/// -K0 and K1 for a `sign` of 1, and pi/2 times Y for -1.
static Expr secondKindSeries(int order, const Expr &x, int sign) {
  auto digammaAfter = [](int n) {
    double sum = -std::numbers::egamma;
    for (int k = 1; k <= n; ++k)
      sum += 1.0 / k;
    return sum;
  };
  auto weight = [&](int k) { return (digammaAfter(k) + digammaAfter(k + order)) / 2; };
  Expr sum = log(x / 2) * firstKindSeries(order, x, sign, kBesselTerms) -
             ascendingSeries(order, x, sign, kBesselTerms, weight);
  return order == 0 ? sum : sum + sign / x;
}

/// I(x) e^-|x|
template <int order>
static Expr scaledBesselI(const Expr &x) {
  Expr far = powerSeries(1 / abs(x), kGrowingTerms, [](int k) {
    double coefficient = 1 / std::sqrt(2 * pi);
    for (int j = 1; j <= k; ++j)
      coefficient *= ((2 * j - 1) * (2 * j - 1) - 4 * order) / (8.0 * j);
    return coefficient;
  });
  far = far / sqrt(abs(x));
  int seriesUpTo = kGrowingTerms.of(x) / 2;
  return select(abs(x) <= seriesUpTo, firstKindSeries(order, x, 1, kGrowingTerms) * exp(-abs(x)),
                order == 0 ? far : elementary::copySign(far, x));
}

template <int order>
static Expr besselI(const Expr &x) {
  return scaledBesselI<order>(x) * exp(abs(x));
}

/// K(x) e^x is the integral of e^-s^2 (1 + s^2/x)^order / sqrt(2x + s^2).
template <int order>
static Expr scaledBesselK(const Expr &x) {
  auto integrand = [&](const Expr &square) {
    Expr root = std::numbers::sqrt2 * sqrt(x + square / 2);
    return Exprs{(order == 0 ? 1 : 1 + square / x) / root};
  };
  auto near = [&] { return secondKindSeries(order, x, 1) * exp(x) * (order == 0 ? -1 : 1); };
  auto far = [&] { return gaussianIntegrals(Format(x), 1, integrand)[0]; };
  return select(x <= 0, kInfinity, branch(x <= kDecaySeriesUpTo, near, far));
}

template <int order>
static Expr besselK(const Expr &x) {
  return select(x <= 0, kInfinity, scaledBesselK<order>(x) * exp(-x));
}

/// J and Y for large x. They are the parts of Hankel's function, which is K's integral at -ix.
static std::pair<Expr, Expr> hankel(int order, const Expr &x) {
  Exprs amplitudes = gaussianIntegrals(Format(x), 2, [&](const Expr &square) {
    // re + i im = 1 / sqrt(1 + iu)
    Expr u = square / 2 / x;
    Expr modulus = sqrt(1 + u * u);
    Expr re = sqrt((modulus + 1) / 2) / modulus;
    Expr im = -re * u / (modulus + 1);
    return order == 0 ? Exprs{re, im} : Exprs{re - 2 * u * im, im + 2 * u * re};
  });
  auto [p, q] = std::tie(amplitudes[0], amplitudes[1]);
  // The phase is x - pi/4 - order pi/2, but x must not be rounded.
  Expr sine = sin(x);
  Expr cosine = cos(x);
  Expr scale = 1 / (pi * sqrt(x));
  Expr re = (p * (cosine + sine) - q * (sine - cosine)) * scale;
  Expr im = (p * (sine - cosine) + q * (cosine + sine)) * scale;
  return order == 0 ? std::pair(re, im) : std::pair(im, -re);
}

template <int order>
static Expr besselJ(const Expr &x) {
  auto near = [&] { return firstKindSeries(order, abs(x), -1, kBesselTerms); };
  Expr value = branch(abs(x) <= kWaveSeriesUpTo, near, [&] { return hankel(order, abs(x)).first; });
  return order == 0 ? value : select(x < 0, -value, value);
}

template <int order>
static Expr besselY(const Expr &x) {
  auto near = [&] { return secondKindSeries(order, x, -1) * (2 / pi); };
  auto far = [&] { return hankel(order, x).second; };
  return select(x <= 0, -kInfinity, branch(x <= kWaveSeriesUpTo, near, far));
}

template <int order>
static void addBesselsOfOrder(OpTable &ops) {
  std::string digit = std::to_string(order);
  addUnary(ops, "BesselI" + digit, Takes::Floats, besselI<order>);
  addUnary(ops, "BesselI" + digit + "e", Takes::Floats, scaledBesselI<order>);
  addIterative(ops, "BesselJ" + digit, besselJ<order>);
  addIterative(ops, "BesselK" + digit, besselK<order>);
  addIterative(ops, "BesselK" + digit + "e", scaledBesselK<order>);
  addIterative(ops, "BesselY" + digit, besselY<order>);
}

static const OpFamily besselOps([](OpTable &ops) {
  addBesselsOfOrder<0>(ops);
  addBesselsOfOrder<1>(ops);
});
