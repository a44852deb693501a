#include "compiler/algorithms/Complex.h"

#include "compiler/algorithms/ScalarMath.h"

#include <numbers>

using namespace mlir;
using namespace tfaot;

Complex tfaot::operator+(const Complex &a, const Complex &b) {
  return {a.real + b.real, a.imaginary + b.imaginary};
}

Complex tfaot::operator-(const Complex &a, const Complex &b) {
  return {a.real - b.real, a.imaginary - b.imaginary};
}

Complex tfaot::operator*(const Complex &a, const Complex &b) {
  return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
}

Complex tfaot::operator/(const Complex &a, const Complex &b) {
  Expr scale = max(abs(b.real), abs(b.imaginary));
  Complex turn{b.real / scale, -b.imaginary / scale};
  Complex above = a * turn;
  Expr below = (b * turn).real;
  return {above.real / below, above.imaginary / below};
}

Complex tfaot::operator-(const Complex &z) { return {-z.real, -z.imaginary}; }
Complex tfaot::operator+(const Expr &a, const Complex &b) { return {a + b.real, b.imaginary}; }
Complex tfaot::operator*(const Complex &a, const Expr &b) { return {a.real * b, a.imaginary * b}; }

Expr tfaot::operator==(const Complex &a, const Complex &b) {
  return (a.real == b.real) & (a.imaginary == b.imaginary);
}

Complex tfaot::select(const Expr &condition, const Complex &whenTrue, const Complex &whenFalse) {
  return {select(condition, whenTrue.real, whenFalse.real),
          select(condition, whenTrue.imaginary, whenFalse.imaginary)};
}

Complex tfaot::conjugate(const Complex &z) { return {z.real, -z.imaginary}; }
Complex tfaot::timesI(const Complex &z) { return {-z.imaginary, z.real}; }

Expr tfaot::abs(const Complex &z) {
  Expr x = abs(z.real);
  Expr y = abs(z.imaginary);
  Expr larger = max(x, y);
  Expr ratio = select(larger == 0, 0, min(x, y) / larger);
  Expr infinity = highest(x.elementType());
  return select((x == infinity) | (y == infinity), infinity,
                larger * apply<math::SqrtOp>(1 + ratio * ratio));
}

Expr tfaot::angle(const Complex &z) { return arcTangent2(z.imaginary, z.real); }

Complex tfaot::polar(const Expr &size, const Expr &angle) {
  return {size * apply<math::CosOp>(angle),
          select(angle == 0, angle, size * apply<math::SinOp>(angle))};
}

Complex tfaot::direction(const Complex &z) {
  Expr size = abs(z);
  return select(size == 0, Complex{0, 0}, Complex{z.real / size, z.imaginary / size});
}

Complex tfaot::rootOfUnity(const Expr &step, const Expr &count, DType dtype) {
  Expr whole = convert(count, DType::Int64);
  Expr fourths = convert(step, DType::Int64) * 4;
  Expr quarter = Expr(0).like(whole);
  for (int odd : {1, 3, 5, 7})
    quarter = quarter + (fourths * 2 > whole * odd).like(whole);
  Expr angle =
      convert(fourths - quarter * whole, dtype) / convert(whole, dtype) * (std::numbers::pi / 2);
  Complex root{apply<math::CosOp>(angle), apply<math::SinOp>(angle)};
  root = select((quarter & 1) != 0, timesI(root), root);
  return conjugate(select((quarter & 2) != 0, -root, root));
}

ComplexTensor tfaot::mapComplex(Indices shape, function_ref<Complex(Indices)> element) {
  return {map(shape, [&](Indices i) { return element(i).real; }),
          map(shape, [&](Indices i) { return element(i).imaginary; })};
}

ComplexTensor tfaot::conjugated(const ComplexTensor &z) {
  return {z.real, mapUnary(z.imaginary, [](Expr y) { return -y; })};
}
