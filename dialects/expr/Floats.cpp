#include "dialects/expr/Floats.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tfaot;
using namespace tfaot::elementary;

Expr elementary::bitsOf(const Expr &x) {
  return x.bitsAs(builder().getIntegerType(Format(x).width));
}

Expr elementary::isNaN(const Expr &x) {
  return x != x; // NOLINT(misc-redundant-expression)
}

Expr elementary::copySign(const Expr &magnitude, const Expr &sign) {
  return createOrFold<math::CopySignOp>(magnitude.value(), sign.value());
}

Expr elementary::highHalf(const Expr &x) {
  Format format(x);
  int64_t dropped = format.fractionBits / 2 + 1;
  return (bitsOf(x) & -(int64_t{1} << dropped)).bitsAs(format.real);
}

Unpacked elementary::unpack(const Expr &x) {
  Format format(x);
  Expr bits(bitsOf(x).value(), /*isUnsigned=*/true);
  Expr biased = max(bits >> format.fractionBits, 1);
  return {bits - ((biased - 1) << format.fractionBits), biased};
}

Expr elementary::anyLane(const Expr &condition) {
  if (!condition.isVector())
    return condition;
  Expr any = boolean(false);
  for (int64_t lane : llvm::seq(condition.lanes()))
    any = any | createOrFold<vector::ExtractOp>(condition.value(), lane);
  return any;
}

Expr elementary::polynomial(const Expr &x, ArrayRef<double> coefficients) {
  Expr sum = coefficients.back();
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = mulAdd(x, sum, coefficient);
  return sum;
}
