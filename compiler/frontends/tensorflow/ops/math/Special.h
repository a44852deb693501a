// What the special functions share. They are written as their series, whose coefficients are
// worked out while compiling, to as many terms as the type can tell apart.

#pragma once

#include "compiler/lowering/OpTable.h"
#include "dialects/expr/Floats.h"

namespace tfaot::special {

using elementary::Format;
using elementary::kInfinity;
using elementary::kNaN;

inline Expr exp(const Expr &x) { return apply<mlir::math::ExpOp>(x); }
inline Expr log(const Expr &x) { return apply<mlir::math::LogOp>(x); }
inline Expr sqrt(const Expr &x) { return apply<mlir::math::SqrtOp>(x); }
inline Expr sin(const Expr &x) { return apply<mlir::math::SinOp>(x); }
inline Expr cos(const Expr &x) { return apply<mlir::math::CosOp>(x); }
inline Expr floor(const Expr &x) { return apply<mlir::math::FloorOp>(x); }

/// How many terms of a series each precision needs.
struct Terms {
  int of(const Expr &x) const { return Format(x).isSingle ? f32 : f64; }

  int f32, f64;
};
/// coefficient(0) + coefficient(1) x + coefficient(2) x^2 + ...
Expr powerSeries(const Expr &x, Terms terms, llvm::function_ref<double(int)> coefficient);
double factorial(int n);

/// Like `map`, for a formula with loops or branches.
Tensor mapSerially(Indices shape, DType dtype, llvm::function_ref<Expr(Indices)> element);
/// Adds an op of one or two floats that has such a formula.
void addIterative(OpTable &ops, llvm::StringRef kind, Expr (*formula)(const Expr &));
void addIterative(OpTable &ops, llvm::StringRef kind, Expr (*formula)(const Expr &, const Expr &));
/// Evaluates only the formula that is chosen.
Expr branch(const Expr &condition, llvm::function_ref<Expr()> whenTrue,
            llvm::function_ref<Expr()> whenFalse);

/// Takes steps 1, 2, 3... until one changes the first value by no more than rounding does.
Expr converge(Carried initial, llvm::function_ref<Exprs(const Expr &, Carried)> step);
/// The integrals of e^-s^2 f(s^2) over the real line, by the trapezoid rule, for `count` functions
/// f that are regular within 3/2 of that line.
Exprs gaussianIntegrals(Format format, size_t count, llvm::function_ref<Exprs(const Expr &)> f);

/// B(2), B(4), B(6)...
constexpr std::array kBernoulli = {1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                   5.0 / 66, -691.0 / 2730, 7.0 / 6,  -3617.0 / 510};
constexpr Terms kBernoulliTerms = {3, kBernoulli.size()};
/// From this argument on, eight terms of a series in Bernoulli numbers give full float64 precision.
constexpr int kAsymptoticFrom = 10;
/// log(Gamma(x)) - (x - 1/2) log(x) + x, from `kAsymptoticFrom` on.
Expr stirlingRemainder(const Expr &x);
Expr logGammaOfPositive(const Expr &x);

} // namespace tfaot::special
