#include "targets/math/ExpandMath.h"

#include "targets/math/Elementary.h"
#include "targets/math/Rescale.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tfaot;

/// Replaces `op` by a formula of its operands.
template <typename... Operands>
static void replace(Operation *op, Expr (*formula)(const Operands &...)) {
  Type element = getElementTypeOrSelf(op->getResult(0));
  if (!element.isF32() && !element.isF64())
    llvm::report_fatal_error(op->getName().getStringRef() + " is expanded only for f32 and f64");
  BuildScope scope(op);
  Expr result;
  if constexpr (sizeof...(Operands) == 1)
    result = formula(op->getOperand(0));
  else if constexpr (sizeof...(Operands) == 2)
    result = formula(op->getOperand(0), op->getOperand(1));
  else
    result = formula(op->getOperand(0), op->getOperand(1), op->getOperand(2));
  op->getResult(0).replaceAllUsesWith(result.value());
  op->erase();
}

static Expr rsqrt(const Expr &x) { return 1 / apply<math::SqrtOp>(x); }

/// For float32, whose products float64 holds exactly.
static Expr widenedFma(const Expr &a, const Expr &b, const Expr &c) {
  Type wide = builder().getF64Type();
  return (a.to(wide) * b.to(wide) + c.to(wide)).like(a);
}

/// As in a sigmoid.
static bool isAddedToOne(Value value) {
  auto isOne = [](Value term) {
    auto splat = term.getDefiningOp<vector::BroadcastOp>();
    return Expr(splat ? splat.getSource() : term).floatConstant() == 1;
  };
  return llvm::all_of(value.getUsers(), [&](Operation *user) {
    return isa<arith::AddFOp>(user) && llvm::any_of(user->getOperands(), isOne);
  });
}

void tfaot::expandMath(Operation *root, NativeMath native) {
  auto by = [](auto formula, bool isNative = false) {
    return [=](Operation *op) {
      if (!isNative)
        replace(op, formula);
    };
  };
  root->walk([&](Operation *op) {
    llvm::TypeSwitch<Operation *>(op)
        .Case([](math::ExpOp exp) {
          replace(exp, isAddedToOne(exp) ? elementary::expBesideOne : elementary::exp);
        })
        .Case<math::ExpM1Op>(by(elementary::expm1))
        .Case<math::TanhOp>(by(elementary::tanh))
        .Case<math::LogOp>(by(elementary::log))
        .Case<math::Log1pOp>(by(elementary::log1p))
        .Case<math::PowFOp>(by(elementary::pow))
        .Case<math::ErfOp>(by(elementary::erf))
        .Case<math::ErfcOp>(by(elementary::erfc))
        .Case<math::SinOp>(by(elementary::sin))
        .Case<math::CosOp>(by(elementary::cos))
        .Case<math::RsqrtOp>(by(rsqrt))
        .Case<arith::DivFOp>(by(elementary::divide, native.division))
        .Case<math::SqrtOp>(by(elementary::sqrt, native.division))
        .Case<math::FmaOp>(by(widenedFma, native.fma))
        .Case<math::RoundEvenOp>(by(elementary::roundEven, native.rounding))
        .Case<math::FloorOp>(by(elementary::floor, native.rounding))
        .Case<math::CeilOp>(by(elementary::ceil, native.rounding))
        .Case<math::TruncOp>(by(elementary::trunc, native.rounding))
        .Case([&](prim::RescaleOp rescale) { expandRescale(rescale, native); })
        .Case<arith::RemFOp>(by(elementary::fmod));
  });
}
