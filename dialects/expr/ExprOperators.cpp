#include "dialects/expr/Expr.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace tfaot;
using FloatTest = arith::CmpFPredicate;
using IntegerTest = arith::CmpIPredicate;

/// Gives literals the type of the other operand, and both the same lanes.
static void unify(Expr &a, Expr &b) {
  if (a.isLiteral())
    a = a.like(b);
  if (b.isLiteral())
    b = b.like(a);
  a = a.splat(b.lanes());
  b = b.splat(a.lanes());
}

template <typename FloatOp, typename SignedOp, typename UnsignedOp = SignedOp>
static Expr binary(Expr a, Expr b) {
  unify(a, b);
  if (a.isFloat())
    return createOrFold<FloatOp>(a.value(), b.value());
  if (a.isUnsigned() || a.isBool())
    return {createOrFold<UnsignedOp>(a.value(), b.value()), a.isUnsigned()};
  return createOrFold<SignedOp>(a.value(), b.value());
}

template <typename SignedOp, typename UnsignedOp = SignedOp>
static Expr bitwise(Expr a, Expr b) {
  return binary<SignedOp, SignedOp, UnsignedOp>(a, b);
}

static Expr compare(Expr a, Expr b, FloatTest real, IntegerTest withSign, IntegerTest withoutSign) {
  unify(a, b);
  if (a.isFloat())
    return createOrFold<arith::CmpFOp>(real, a.value(), b.value());
  IntegerTest test = a.isUnsigned() || a.isBool() ? withoutSign : withSign;
  return createOrFold<arith::CmpIOp>(test, a.value(), b.value());
}

Expr tfaot::operator+(Expr a, Expr b) { return binary<arith::AddFOp, arith::AddIOp>(a, b); }
Expr tfaot::operator-(Expr a, Expr b) { return binary<arith::SubFOp, arith::SubIOp>(a, b); }
Expr tfaot::operator*(Expr a, Expr b) { return binary<arith::MulFOp, arith::MulIOp>(a, b); }
Expr tfaot::operator/(Expr a, Expr b) {
  return binary<arith::DivFOp, arith::DivSIOp, arith::DivUIOp>(a, b);
}
Expr tfaot::operator%(Expr a, Expr b) {
  return binary<arith::RemFOp, arith::RemSIOp, arith::RemUIOp>(a, b);
}
Expr tfaot::operator-(const Expr &a) { return a.isFloat() ? apply<arith::NegFOp>(a) : 0 - a; }

Expr tfaot::operator==(Expr a, Expr b) {
  return compare(a, b, FloatTest::OEQ, IntegerTest::eq, IntegerTest::eq);
}
Expr tfaot::operator!=(Expr a, Expr b) {
  return compare(a, b, FloatTest::UNE, IntegerTest::ne, IntegerTest::ne);
}
Expr tfaot::operator<(Expr a, Expr b) {
  return compare(a, b, FloatTest::OLT, IntegerTest::slt, IntegerTest::ult);
}
Expr tfaot::operator<=(Expr a, Expr b) {
  return compare(a, b, FloatTest::OLE, IntegerTest::sle, IntegerTest::ule);
}
Expr tfaot::operator>(Expr a, Expr b) { return b < a; }
Expr tfaot::operator>=(Expr a, Expr b) { return b <= a; }

Expr tfaot::operator&(Expr a, Expr b) { return bitwise<arith::AndIOp>(a, b); }
Expr tfaot::operator|(Expr a, Expr b) { return bitwise<arith::OrIOp>(a, b); }
Expr tfaot::operator^(Expr a, Expr b) { return bitwise<arith::XOrIOp>(a, b); }
Expr Expr::operator!() const { return *this ^ -1; }
Expr tfaot::operator<<(Expr a, Expr b) { return bitwise<arith::ShLIOp>(a, b); }
Expr tfaot::operator>>(Expr a, Expr b) { return bitwise<arith::ShRSIOp, arith::ShRUIOp>(a, b); }

Expr tfaot::select(const Expr &condition, Expr whenTrue, Expr whenFalse) {
  unify(whenTrue, whenFalse);
  int64_t lanes = condition.lanes();
  return {createOrFold<arith::SelectOp>(condition.value(), whenTrue.splat(lanes).value(),
                                        whenFalse.splat(lanes).value()),
          whenTrue.isUnsigned()};
}

/// `a`, unless `b` beats it or is NaN. A compare and a select is what CPUs have as one instruction.
static Expr extreme(Expr a, Expr b, Expr (*beats)(Expr, Expr)) {
  if (a.floatConstant())
    std::swap(a, b);
  Expr winner = select(beats(b, a), b, a);
  return select(b != b, b, winner); // NOLINT(misc-redundant-expression): the test for NaN
}

Expr tfaot::max(Expr a, Expr b) {
  unify(a, b);
  return a.isFloat() ? extreme(a, b, operator>) : bitwise<arith::MaxSIOp, arith::MaxUIOp>(a, b);
}

Expr tfaot::min(Expr a, Expr b) {
  unify(a, b);
  return a.isFloat() ? extreme(a, b, operator<) : bitwise<arith::MinSIOp, arith::MinUIOp>(a, b);
}

Expr tfaot::clamp(const Expr &x, const Expr &low, const Expr &high) {
  return min(max(x, low), high);
}

Expr tfaot::abs(const Expr &x) {
  if (x.isFloat())
    return apply<math::AbsFOp>(x);
  return x.isUnsigned() ? x : max(x, -x);
}

Expr tfaot::mulAdd(Expr a, Expr b, Expr c) {
  unify(a, b);
  unify(a, c);
  unify(a, b);
  if (!a.isFloat())
    return a * b + c;
  // Unlike math.fma, this never becomes a library call.
  return create<LLVM::FMulAddOp>(a.value(), b.value(), c.value()).getResult();
}
