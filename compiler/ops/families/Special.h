// What the special functions share. They are written as their series, whose coefficients are
// worked out while compiling, to as many terms as the type can tell apart.

#pragma once

#include "compiler/ops/families/Elementwise.h"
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
  int f32, f64;
};
/// coefficient(0) + coefficient(1) x + coefficient(2) x^2 + ...
Expr powerSeries(const Expr &x, Terms terms, llvm::function_ref<double(int)> coefficient);
double factorial(int n);

/// Like `map`, for a formula with loops or branches.
Tensor mapSerially(Indices shape, DType dtype, llvm::function_ref<Expr(Indices)> element);
/// Adds an op of two floats whose formula has loops or branches.
void addIterated(OpTable &ops, llvm::StringRef kind, Expr (*formula)(const Expr &, const Expr &));
/// Evaluates only the formula that is chosen.
Expr branch(const Expr &condition, llvm::function_ref<Expr()> whenTrue,
            llvm::function_ref<Expr()> whenFalse);

/// From here on, eight terms of the series in Bernoulli's numbers reach the last bit of a float64.
constexpr int kAsymptoticFrom = 10;
/// log(Gamma(x)) - (x - 1/2) log(x) + x, from `kAsymptoticFrom` on.
Expr stirlingRemainder(const Expr &x);
Expr logGammaOfPositive(const Expr &x);

} // namespace tfaot::special
