// The regularized incomplete gamma and beta functions.

#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/math/Special.h"

using namespace mlir;
using namespace tfaot;
using namespace tfaot::special;

/// first + a(1) / (b(1) + a(2) / (b(2) + ...)), by Lentz's method. `level` gives a and b.
static Expr continuedFraction(const Expr &first,
                              function_ref<std::pair<Expr, Expr>(const Expr &)> level) {
  Format format(first);
  auto nonzero = [&](const Expr &x) { return select(x == 0, std::sqrt(format.tiniest()), x); };
  return converge({first, first, format.constant(0)}, [&](const Expr &k, Carried last) {
    auto [a, b] = level(k);
    Expr up = nonzero(b + a / last[1]);
    Expr down = 1 / nonzero(b + a * last[2]);
    return Exprs{last[0] * (up * down), up, down};
  });
}

/// log(x^a e^-x / Gamma(a)). For large `a` those three would cancel.
static Expr logGammaWeight(const Expr &a, const Expr &x) {
  auto nearPeak = [&] {
    Expr excess = (x - a) / a;
    Expr logRatio = select(excess < -0.5, log(x / a), apply<math::Log1pOp>(excess));
    return a * (logRatio - excess) + log(a) / 2 - stirlingRemainder(a);
  };
  return branch(a >= kAsymptoticFrom, nearPeak,
                [&] { return a * log(x) - x - logGammaOfPositive(a); });
}

/// The share of the gamma integral that lies above x, or else below it.
static Expr incompleteGamma(const Expr &a, const Expr &x, const Expr &isAbove) {
  Expr weight = exp(logGammaWeight(a, x));
  auto above = [&] {
    return weight / continuedFraction(x - a + 1, [&](const Expr &k) {
             return std::pair(k * (a - k), x - a + (2 * k + 1));
           });
  };
  auto below = [&] {
    return converge({weight / a, weight / a}, [&](const Expr &k, Carried last) {
      Expr term = last[1] * (x / (a + k));
      return Exprs{last[0] + term, term};
    });
  };
  Expr share = branch(
      weight > 0, [&] { return branch(isAbove, above, below); },
      [&] { return Format(x).constant(0); });
  return select((a > 0) & (x >= 0), share, kNaN);
}

static Expr lowerGamma(const Expr &a, const Expr &x) {
  Expr isAbove = (x > 1) & (x > a);
  Expr share = incompleteGamma(a, x, isAbove);
  return select(x == 0, 0, select(isAbove, 1 - share, share));
}

static Expr upperGamma(const Expr &a, const Expr &x) {
  Expr isAbove = (x >= 1) & (x >= a);
  Expr share = incompleteGamma(a, x, isAbove);
  return select(isAbove, share, 1 - share);
}

/// The share of the beta integral below x, by DiDonato and Morris's fraction. `y` is 1 - x.
static Expr betaContinuedFraction(const Expr &a, const Expr &b, const Expr &x, const Expr &y) {
  Expr sum = a + b;
  Expr weight =
      exp(logGammaWeight(a, x * sum) + logGammaWeight(b, y * sum) - logGammaWeight(sum, sum));
  Expr lead = a * y - b * x + 1;
  return weight / continuedFraction(a * lead / (a + 1), [&](const Expr &k) {
           Expr scaled = x / (a + (2 * k - 1));
           Expr shared = k * (b - k) * scaled;
           return std::pair((a + (k - 1)) * scaled * (sum + (k - 1)) * shared,
                            k + shared + (a + k) * (lead + k * (1 + y)) / (a + (2 * k + 1)));
         });
}

/// The fraction converges quickly on the near side of the mean.
static Expr lowerBeta(const Expr &a, const Expr &b, const Expr &x) {
  Expr mirrors = x > (a + 1) / (a + b + 2);
  Expr share = betaContinuedFraction(select(mirrors, b, a), select(mirrors, a, b),
                                     select(mirrors, 1 - x, x), select(mirrors, x, 1 - x));
  Expr value = select((x == 0) | (x == 1), x, select(mirrors, 1 - share, share));
  return select((a <= 0) | (b <= 0) | (x < 0) | (x > 1), kNaN, value);
}

/// Only scalars are broadcast.
static Results incompleteBeta(const Node &node) {
  DType dtype = typedInput(node, 0, Takes::Floats).dtype();
  SmallVector<Tensor> operands = node.inputs(0, 3);
  Shape shape;
  for (const Tensor &operand : operands)
    if (operand.rank() != 0)
      shape = unifyShapes(node, shape.empty() ? operand.shape() : Indices(shape), operand.shape(),
                          "the dimensions of its inputs");
  return mapSerially(shape, dtype, [&](Indices i) {
    Exprs at = llvm::map_to_vector(operands, [&](auto &x) { return x(i.take_front(x.rank())); });
    return lowerBeta(at[0], at[1], at[2]);
  });
}

static const OpFamily incompleteGammaAndBetaOps([](OpTable &ops) {
  addIterative(ops, "Igamma", lowerGamma);
  addIterative(ops, "Igammac", upperGamma);
  ops.add("Betainc", incompleteBeta).keepsRank();
});
