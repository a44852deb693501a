// Scalars and vectors with operators. Each operation emits an op, or folds.

#pragma once

#include "dialects/expr/Scope.h"

#include <concepts>
#include <optional>
#include <variant>

namespace tfaot {

/// A scalar or vector value. A literal has no type until it meets a value, and a scalar that meets
/// a vector is broadcast. MLIR's integers have no sign, so it is kept here.
class Expr {
public:
  Expr() = default;
  Expr(mlir::Value value, bool isUnsigned = false) : ssa(value), unsignedInteger(isUnsigned) {}
  Expr(std::integral auto number) : literal(static_cast<int64_t>(number)) {}
  Expr(std::floating_point auto number) : literal(static_cast<double>(number)) {}

  /// Whether this is anything but a default-constructed `Expr`.
  bool exists() const { return ssa || literal.index() != 0; }
  bool isLiteral() const { return !ssa; }
  /// The value, which must not be a literal.
  mlir::Value value() const;
  mlir::Type type() const { return value().getType(); }
  mlir::Type elementType() const;
  /// 1 for a scalar.
  int64_t lanes() const;
  bool isVector() const { return ssa && llvm::isa<mlir::VectorType>(ssa.getType()); }
  bool isFloat() const { return llvm::isa<mlir::FloatType>(elementType()); }
  bool isBool() const { return elementType().isInteger(1); }
  bool isUnsigned() const { return unsignedInteger; }

  /// The value of a constant integer; true is 1.
  std::optional<int64_t> constant() const;
  std::optional<double> floatConstant() const;
  bool isTrue() const { return constant().value_or(0) != 0; }
  bool isFalse() const { return constant() == 0; }

  /// A member, so that it never competes for `!value`.
  Expr operator!() const;

  /// Converts each element as a C++ cast would. A float must be in the range of an integer type.
  Expr to(mlir::Type element, bool isUnsigned = false) const;
  /// Converts to the element type and sign of `other`.
  Expr like(const Expr &other) const { return to(other.elementType(), other.isUnsigned()); }
  /// The same bits as elements of another type. Only in a vector may that have another width.
  Expr bitsAs(mlir::Type element, bool isUnsigned = false) const;
  /// A scalar in each of `lanes` lanes. A vector, or one lane, leaves it as it is.
  Expr splat(int64_t lanes) const;

private:
  Expr materialize(mlir::Type element, bool isUnsigned) const;

  mlir::Value ssa;
  std::variant<std::monostate, int64_t, double> literal;
  bool unsignedInteger = false;
};

using Exprs = llvm::SmallVector<Expr>;

llvm::SmallVector<mlir::Value> valuesOf(llvm::ArrayRef<Expr> exprs);
/// `element` itself for one lane, and otherwise a vector of it.
mlir::Type withLanes(mlir::Type element, int64_t lanes);

Expr boolean(bool value);
/// The vector 0, 1, 2... of `index`.
Expr laneNumbers(int64_t lanes);
/// The least and the greatest value of a type; for floats, the infinities.
Expr lowest(mlir::Type element, bool isUnsigned = false);
Expr highest(mlir::Type element, bool isUnsigned = false);

Expr operator+(Expr a, Expr b);
Expr operator-(Expr a, Expr b);
Expr operator*(Expr a, Expr b);
/// For integers these round toward zero, and the divisor must be neither 0 nor overflow.
Expr operator/(Expr a, Expr b);
Expr operator%(Expr a, Expr b);
Expr operator-(const Expr &a);

/// As in IEEE 754: only `!=` holds for NaN.
Expr operator==(Expr a, Expr b);
Expr operator!=(Expr a, Expr b);
Expr operator<(Expr a, Expr b);
Expr operator<=(Expr a, Expr b);
Expr operator>(Expr a, Expr b);
Expr operator>=(Expr a, Expr b);

/// Bitwise, and so also logical.
Expr operator&(Expr a, Expr b);
Expr operator|(Expr a, Expr b);
Expr operator^(Expr a, Expr b);
Expr operator<<(Expr a, Expr b);
Expr operator>>(Expr a, Expr b);

Expr select(const Expr &condition, Expr whenTrue, Expr whenFalse);
/// NaN if either is. One instruction where the other is a constant.
Expr max(Expr a, Expr b);
Expr min(Expr a, Expr b);
Expr clamp(const Expr &x, const Expr &low, const Expr &high);
Expr abs(const Expr &x);
/// a * b + c, fused where the target can.
Expr mulAdd(Expr a, Expr b, Expr c);

/// Applies a one-operand op, as in `apply<math::ExpOp>(x)`.
template <typename Op>
Expr apply(const Expr &x) {
  return {createOrFold<Op>(x.value()), x.isUnsigned()};
}

} // namespace tfaot
