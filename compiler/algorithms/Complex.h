// Complex numbers in formulas, and tensors of them.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

struct Complex {
  /// The real part for 0, and otherwise the imaginary one.
  Expr part(const Index &which) const { return select(which == 0, real, imaginary); }

  Expr real, imaginary;
};

Complex operator+(const Complex &a, const Complex &b);
Complex operator-(const Complex &a, const Complex &b);
Complex operator*(const Complex &a, const Complex &b);
/// Nothing overflows on the way to a result that does not.
Complex operator/(const Complex &a, const Complex &b);
Complex operator-(const Complex &z);
Complex operator+(const Expr &a, const Complex &b);
Complex operator*(const Complex &a, const Expr &b);
Expr operator==(const Complex &a, const Complex &b);
Complex select(const Expr &condition, const Complex &whenTrue, const Complex &whenFalse);

Complex conjugate(const Complex &z);
Complex timesI(const Complex &z);
Expr abs(const Complex &z);
Expr angle(const Complex &z);
Complex polar(const Expr &size, const Expr &angle);
/// z / |z|, or 0.
Complex direction(const Complex &z);
/// exp(-2 pi i `step` / `count`) in the real type `dtype`, for integers with 0 <= step < count. The
/// angle is reduced before anything is rounded.
Complex rootOfUnity(const Expr &step, const Expr &count, DType dtype);

struct ComplexTensor {
  Indices shape() const { return real.shape(); }
  Complex operator()(Indices indices) const { return {real(indices), imaginary(indices)}; }
  Complex readIf(const Expr &guard, Indices indices, const Complex &fill) const {
    return {real.readIf(guard, indices, fill.real),
            imaginary.readIf(guard, indices, fill.imaginary)};
  }

  Tensor real, imaginary;
};

ComplexTensor mapComplex(Indices shape, llvm::function_ref<Complex(Indices)> element);

ComplexTensor conjugated(const ComplexTensor &z);

} // namespace tfaot
