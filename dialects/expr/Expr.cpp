#include "dialects/expr/Expr.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tfaot;

static unsigned widthOf(Type element) {
  return element.isIndex() ? IndexType::kInternalStorageBitWidth : element.getIntOrFloatBitWidth();
}

static Expr integer(Type element, const APInt &bits, bool isUnsigned) {
  return {create<arith::ConstantOp>(IntegerAttr::get(element, bits)).getResult(), isUnsigned};
}

Value Expr::value() const {
  if (!ssa)
    llvm::report_fatal_error("a literal was used before it had a type");
  return ssa;
}

Type Expr::elementType() const { return getElementTypeOrSelf(type()); }

int64_t Expr::lanes() const { return isVector() ? cast<VectorType>(type()).getNumElements() : 1; }

std::optional<int64_t> Expr::constant() const {
  if (const auto *number = std::get_if<int64_t>(&literal))
    return *number;
  APInt bits;
  if (!ssa || !matchPattern(ssa, m_ConstantInt(&bits)))
    return std::nullopt;
  return isBool() || isUnsigned() ? static_cast<int64_t>(bits.getZExtValue()) : bits.getSExtValue();
}

std::optional<double> Expr::floatConstant() const {
  APFloat number(0.0);
  if (!ssa || !matchPattern(ssa, m_ConstantFloat(&number)))
    return std::nullopt;
  return number.convertToDouble();
}

Expr Expr::materialize(Type element, bool isUnsigned) const {
  const auto *whole = std::get_if<int64_t>(&literal);
  if (isa<FloatType>(element)) {
    double number = whole ? static_cast<double>(*whole) : std::get<double>(literal);
    return create<arith::ConstantOp>(FloatAttr::get(element, number)).getResult();
  }
  int64_t number = whole ? *whole : static_cast<int64_t>(std::get<double>(literal));
  return integer(element, APInt(64, number).trunc(widthOf(element)), isUnsigned);
}

Expr Expr::to(Type element, bool isUnsigned) const {
  if (isLiteral())
    return materialize(element, isUnsigned);
  Type from = elementType();
  if (from == element)
    return {ssa, isUnsigned};
  if (element.isInteger(1))
    return *this != 0;
  if ((from.isIndex() && isa<FloatType>(element)) || (isFloat() && element.isIndex()))
    return to(builder().getI64Type()).to(element);

  Type type = withLanes(element, lanes());
  bool zeroExtends = unsignedInteger || isBool();
  auto by = [&]<typename Op>() { return Expr(createOrFold<Op>(type, ssa), isUnsigned); };
  auto either = [&]<typename A, typename B>(bool first) {
    return first ? by.template operator()<A>() : by.template operator()<B>();
  };
  if (from.isIndex() || element.isIndex())
    return either.operator()<arith::IndexCastUIOp, arith::IndexCastOp>(zeroExtends);
  bool widens = widthOf(element) > widthOf(from);
  if (isFloat() && isa<FloatType>(element))
    return either.operator()<arith::ExtFOp, arith::TruncFOp>(widens);
  if (isFloat())
    return either.operator()<arith::FPToUIOp, arith::FPToSIOp>(isUnsigned);
  if (isa<FloatType>(element))
    return either.operator()<arith::UIToFPOp, arith::SIToFPOp>(zeroExtends);
  if (widens)
    return either.operator()<arith::ExtUIOp, arith::ExtSIOp>(zeroExtends);
  return by.operator()<arith::TruncIOp>();
}

Expr Expr::bitsAs(Type element, bool isUnsigned) const {
  if (unsigned width = widthOf(elementType()); width != widthOf(element)) {
    auto type = VectorType::get({lanes() * width / widthOf(element)}, element);
    return {createOrFold<vector::BitCastOp>(type, value()), isUnsigned};
  }
  return {createOrFold<arith::BitcastOp>(withLanes(element, lanes()), value()), isUnsigned};
}

Expr Expr::splat(int64_t lanes) const {
  if (lanes == 1 || isVector())
    return *this;
  return {createOrFold<vector::BroadcastOp>(withLanes(type(), lanes), ssa), isUnsigned()};
}

SmallVector<Value> tfaot::valuesOf(ArrayRef<Expr> exprs) {
  return llvm::map_to_vector<6>(exprs, [](const Expr &expr) { return expr.value(); });
}

Type tfaot::withLanes(Type element, int64_t lanes) {
  return lanes == 1 ? element : VectorType::get({lanes}, element);
}

Expr tfaot::boolean(bool value) { return Expr(value).to(builder().getI1Type()); }

Expr tfaot::laneNumbers(int64_t lanes) {
  return create<vector::StepOp>(VectorType::get({lanes}, builder().getIndexType())).getResult();
}

Expr tfaot::lowest(Type element, bool isUnsigned) {
  if (isa<FloatType>(element))
    return Expr(-std::numeric_limits<double>::infinity()).to(element);
  unsigned width = widthOf(element);
  return integer(element, isUnsigned ? APInt::getZero(width) : APInt::getSignedMinValue(width),
                 isUnsigned);
}

Expr tfaot::highest(Type element, bool isUnsigned) {
  if (isa<FloatType>(element))
    return Expr(std::numeric_limits<double>::infinity()).to(element);
  unsigned width = widthOf(element);
  return integer(element, isUnsigned ? APInt::getAllOnes(width) : APInt::getSignedMaxValue(width),
                 isUnsigned);
}
