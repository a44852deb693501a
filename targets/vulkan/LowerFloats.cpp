#include "dialects/expr/Floats.h"
#include "targets/vulkan/Lowerings.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tfaot;
using namespace tfaot::elementary;

static Expr sizeBits(const Expr &x) { return bitsOf(x) & llvm::maxIntN(Format(x).width); }

static int64_t infinityBits(const Expr &x) {
  Format format(x);
  return (2 * format.bias + 1) << format.fractionBits;
}

static Expr hasNaNBits(const Expr &x) { return sizeBits(x) > infinityBits(x); }
static Expr hasFiniteBits(const Expr &x) { return sizeBits(x) < infinityBits(x); }

static Expr withSignOf(const Expr &sign, const Expr &x) {
  return (sizeBits(x) | (bitsOf(sign) & llvm::minIntN(Format(x).width))).bitsAs(x.elementType());
}

/// Nothing unless the comparison is a test for NaN.
static Expr lowerComparison(arith::CmpFOp op) {
  using enum arith::CmpFPredicate;
  bool isSelf = op.getLhs() == op.getRhs();
  bool wantsNaN = op.getPredicate() == UNO || (isSelf && op.getPredicate() == UNE);
  bool wantsNumber = op.getPredicate() == ORD || (isSelf && op.getPredicate() == OEQ);
  if (!wantsNaN && !wantsNumber)
    return {};
  Expr hasNaN =
      isSelf ? hasNaNBits(op.getLhs()) : hasNaNBits(op.getLhs()) | hasNaNBits(op.getRhs());
  return wantsNaN ? hasNaN : !hasNaN;
}

/// Vulkan's own may round twice. This adds the errors of the product (Dekker) and of the sum
/// (Knuth).
static Expr fusedMultiplyAdd(const Expr &a, const Expr &b, const Expr &c) {
  Expr aHigh = highHalf(a), aLow = a - aHigh, bHigh = highHalf(b), bLow = b - bHigh;
  Expr product = a * b;
  Expr productError = aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow;
  Expr sum = product + c;
  Expr taken = sum - product;
  Expr sumError = (product - (sum - taken)) + (c - taken);
  return select(hasFiniteBits(sum), sum + (sumError + productError), sum);
}

/// Nothing unless a factor is a constant 0. llvmpipe takes such a product for 0, whatever it has
/// promised about NaN.
static Expr productWithZero(const Expr &a, const Expr &b) {
  if (!matchPattern(a.value(), m_AnyZeroFloat()) && !matchPattern(b.value(), m_AnyZeroFloat()))
    return {};
  Expr zero = ((bitsOf(a) ^ bitsOf(b)) & llvm::minIntN(Format(a).width)).bitsAs(a.elementType());
  return select(hasFiniteBits(a) & hasFiniteBits(b), zero, kNaN);
}

static Expr multiplyAdd(const Expr &a, const Expr &b, const Expr &c) {
  if (Expr product = productWithZero(a, b); product.exists())
    return product + c;
  return create<math::FmaOp>(a.value(), b.value(), c.value()).getResult();
}

/// The same holds for x - x.
static Expr differenceFromItself(const Expr &a, const Expr &b) {
  return a.value() == b.value() ? select(hasFiniteBits(a), Expr(0).like(a), kNaN) : Expr();
}

static Expr lowerFloatOp(Operation *op) {
  Exprs x(op->getOperands().begin(), op->getOperands().end());
  auto extreme = [&](bool passesNaN, const Expr &isFirst) {
    Expr takesFirst = passesNaN ? hasNaNBits(x[0]) : hasNaNBits(x[1]);
    return select(takesFirst | isFirst, x[0], x[1]);
  };
  return llvm::TypeSwitch<Operation *, Expr>(op)
      .Case<arith::CmpFOp>(lowerComparison)
      .Case([&](math::IsNaNOp) { return hasNaNBits(x[0]); })
      .Case([&](math::IsInfOp) { return sizeBits(x[0]) == infinityBits(x[0]); })
      .Case([&](math::IsFiniteOp) { return hasFiniteBits(x[0]); })
      .Case([&](arith::MaximumFOp) { return extreme(true, x[0] > x[1]); })
      .Case([&](arith::MinimumFOp) { return extreme(true, x[0] < x[1]); })
      .Case([&](arith::MaxNumFOp) { return extreme(false, x[0] > x[1]); })
      .Case([&](arith::MinNumFOp) { return extreme(false, x[0] < x[1]); })
      .Case([&](math::CopySignOp) { return withSignOf(x[1], x[0]); })
      .Case([&](math::TruncOp) { return withSignOf(x[0], apply<math::FloorOp>(abs(x[0]))); })
      .Case([&](math::FmaOp) { return fusedMultiplyAdd(x[0], x[1], x[2]); })
      .Case([&](LLVM::FMulAddOp) { return multiplyAdd(x[0], x[1], x[2]); })
      .Case([&](arith::MulFOp) { return productWithZero(x[0], x[1]); })
      .Case([&](arith::SubFOp) { return differenceFromItself(x[0], x[1]); })
      .Default(Expr());
}

void vulkan::lowerFloats(func::FuncOp kernel) {
  kernel.walk([](Operation *op) {
    BuildScope scope(op);
    if (Expr lowered = lowerFloatOp(op); lowered.exists()) {
      op->getResult(0).replaceAllUsesWith(lowered.value());
      op->erase();
    }
  });
}
