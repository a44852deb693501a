// Functions of complex numbers, element by element. Branch cuts are those of C.

#include "compiler/algorithms/Broadcast.h"
#include "compiler/algorithms/Complex.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/ComplexEdges.h"
#include "compiler/frontends/tensorflow/ops/common/Elementwise.h"

#include <numbers>

using namespace mlir;
using namespace tfaot;

namespace {
/// A scope of their own lets the functions have their usual names.
namespace complex_math {

Complex number(double x, const Complex &like) {
  return {Expr(x).like(like.real), Expr(0).like(like.real)};
}

Expr isZero(const Complex &z) { return z == number(0, z); }
Complex zeroIfZero(const Complex &test, const Complex &z) {
  return select(isZero(test), number(0, z), z);
}

Expr hasSignBit(const Expr &x) {
  return x.bitsAs(builder().getIntegerType(x.type().getIntOrFloatBitWidth())) < 0;
}

Complex overI(const Complex &z) { return {z.imaginary, -z.real}; }
Complex reciprocal(const Complex &z) { return number(1, z) / z; }

Complex sqrt(const Complex &z) {
  Expr larger = apply<math::SqrtOp>(abs(z.real) / 2 + abs(z) / 2);
  Expr smaller = select(larger == 0, 0, abs(z.imaginary) / (2 * larger));
  Complex root = select(z.real < 0, {smaller, larger}, {larger, smaller});
  return select(hasSignBit(z.imaginary), conjugate(root), root);
}

Complex exp(const Complex &z) { return polar(apply<math::ExpOp>(z.real), z.imaginary); }

Complex expm1(const Complex &z) {
  Expr sine = apply<math::SinOp>(z.imaginary / 2);
  return {apply<math::ExpM1Op>(z.real) * apply<math::CosOp>(z.imaginary) - 2 * sine * sine,
          exp(z).imaginary};
}

Complex log(const Complex &z) { return {apply<math::LogOp>(abs(z)), angle(z)}; }

Complex log1p(const Complex &z) {
  Complex plain = log(1 + z);
  Expr near = apply<math::Log1pOp>(z.real * (2 + z.real) + z.imaginary * z.imaginary) / 2;
  return {select(abs(z) < 0.5, near, plain.real), plain.imaginary};
}

Complex pow(const Complex &base, const Complex &exponent) {
  return select(isZero(exponent), number(1, base), zeroIfZero(base, exp(exponent * log(base))));
}

/// cosh and sinh of a real number.
std::pair<Expr, Expr> hyperbolics(const Expr &x) {
  Expr up = apply<math::ExpM1Op>(x) / 2;
  Expr down = apply<math::ExpM1Op>(-x) / 2;
  return {up + down + 1, up - down};
}

Complex sinh(const Complex &z) {
  auto [even, odd] = hyperbolics(z.real);
  return {odd * apply<math::CosOp>(z.imaginary), even * apply<math::SinOp>(z.imaginary)};
}

Complex cosh(const Complex &z) {
  auto [even, odd] = hyperbolics(z.real);
  return {even * apply<math::CosOp>(z.imaginary), odd * apply<math::SinOp>(z.imaginary)};
}

/// sinh over cosh, both divided by the cosh of the real part, which may overflow.
Complex tanh(const Complex &z) {
  Expr ratio = apply<math::TanhOp>(z.real);
  Expr cosine = apply<math::CosOp>(z.imaginary);
  Expr sine = apply<math::SinOp>(z.imaginary);
  return Complex{ratio * cosine, sine} / Complex{cosine, ratio * sine};
}

Complex sigmoid(const Complex &z) {
  Complex small = exp(select(z.real < 0, z, -z));
  return select(z.real < 0, small, number(1, z)) / (1 + small);
}

/// It is odd, and in the right half of the plane nothing cancels.
Complex asinh(const Complex &z) {
  Complex w = select(hasSignBit(z.real), -z, z);
  Complex root = sqrt(1 + timesI(w)) * sqrt(1 + overI(w));
  Complex area = log1p(w + w * (w / (1 + root)));
  return select(hasSignBit(z.real), -area, area);
}

Complex acosh(const Complex &z) { return log(z + sqrt(1 + z) * sqrt(-1 + z)); }
Complex atanh(const Complex &z) { return (log1p(z) - log1p(-z)) * 0.5; }
Complex asin(const Complex &z) { return overI(asinh(timesI(z))); }

void addUnary(OpTable &ops, StringRef kind, Complex (*formula)(const Complex &)) {
  ops.addComplex(kind, [=](const Node &node) -> Results {
    ComplexTensor z = complexInput(node, 0);
    return complexEdge(mapComplex(z.shape(), [&](Indices i) { return formula(z(i)); }));
  });
}

void addBinary(OpTable &ops, StringRef kind, Complex (*formula)(const Complex &, const Complex &)) {
  ops.addComplex(kind, [=](const Node &node) -> Results {
    ComplexTensor a = complexInput(node, 0);
    ComplexTensor b = complexInput(node, 1);
    node.requireSameType(a.real, b.real);
    Shape shape = broadcastShapes(node, a.shape(), b.shape());
    auto element = [&](Indices i) {
      Complex left = a(broadcastIndices(a.shape(), shape, i));
      return formula(left, b(broadcastIndices(b.shape(), shape, i)));
    };
    return complexEdge(mapComplex(shape, element));
  });
}

void addFunctions(OpTable &ops) {
  using Z = const Complex &;
  addUnary(ops, "OnesLike", [](Z z) { return number(1, z); });
  addUnary(ops, "Conj", conjugate);
  addUnary(ops, "Sign", direction);
  addUnary(ops, "Square", [](Z z) { return z * z; });
  addUnary(ops, "Reciprocal", reciprocal);
  addUnary(ops, "Inv", reciprocal);
  addUnary(ops, "Sqrt", sqrt);
  addUnary(ops, "Rsqrt", [](Z z) { return reciprocal(sqrt(z)); });
  addUnary(ops, "Exp", exp);
  addUnary(ops, "Expm1", expm1);
  addUnary(ops, "Log", log);
  addUnary(ops, "Log1p", log1p);
  addUnary(ops, "Sigmoid", sigmoid);
  addUnary(ops, "Sinh", sinh);
  addUnary(ops, "Cosh", cosh);
  addUnary(ops, "Tanh", tanh);
  addUnary(ops, "Sin", [](Z z) { return overI(sinh(timesI(z))); });
  addUnary(ops, "Cos", [](Z z) { return cosh(timesI(z)); });
  addUnary(ops, "Tan", [](Z z) { return overI(tanh(timesI(z))); });
  addUnary(ops, "Asinh", asinh);
  addUnary(ops, "Acosh", acosh);
  addUnary(ops, "Atanh", atanh);
  addUnary(ops, "Asin", asin);
  addUnary(ops, "Acos", [](Z z) { return std::numbers::pi / 2 + -asin(z); });
  addUnary(ops, "Atan", [](Z z) { return overI(atanh(timesI(z))); });

  addBinary(ops, "Mul", [](Z a, Z b) { return a * b; });
  for (StringRef kind : {"Div", "RealDiv"})
    addBinary(ops, kind, [](Z a, Z b) { return a / b; });
  addBinary(ops, "Pow", pow);
  addBinary(ops, "SquaredDifference", [](Z a, Z b) -> Complex {
    return {((a - b) * conjugate(a - b)).real, Expr(0).like(a.real)};
  });
  addBinary(ops, "MulNoNan", [](Z a, Z b) { return zeroIfZero(b, a * b); });
  addBinary(ops, "DivNoNan", [](Z a, Z b) { return zeroIfZero(b, a / b); });
  addBinary(ops, "Xdivy", [](Z a, Z b) { return zeroIfZero(a, a / b); });
  addBinary(ops, "Xlogy", [](Z a, Z b) { return zeroIfZero(a, a * log(b)); });
  addBinary(ops, "Xlog1py", [](Z a, Z b) { return zeroIfZero(a, a * log1p(b)); });

  // A gradient needs the conjugate of the derivative. For the first two, the graph conjugates y.
  addBinary(ops, "SigmoidGrad", [](Z y, Z dy) { return dy * y * (1 + -y); });
  addBinary(ops, "TanhGrad", [](Z y, Z dy) { return dy * (1 + -y * y); });
  addBinary(ops, "SqrtGrad", [](Z y, Z dy) { return zeroIfZero(dy, dy * 0.5 / conjugate(y)); });
  addBinary(ops, "RsqrtGrad",
            [](Z y, Z dy) { return zeroIfZero(dy, dy * -0.5 * conjugate(y * y * y)); });
  for (StringRef kind : {"ReciprocalGrad", "InvGrad"})
    addBinary(ops, kind, [](Z y, Z dy) { return zeroIfZero(dy, -dy * conjugate(y * y)); });
}

} // namespace complex_math
} // namespace

static const OpFamily complexFunctionOps(complex_math::addFunctions);
