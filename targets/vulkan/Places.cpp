#include "targets/vulkan/Places.h"

#include "dialects/codegen/Codegen.h"
#include "dialects/support/Elements.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace tfaot;
using namespace tfaot::vulkan;

static Expr signedWord(const Expr &integer) { return integer.to(builder().getI32Type()); }

/// Nothing unless the form of `count` shows that it is a multiple of `divisor`.
static Expr divideExactly(Value count, int64_t divisor) {
  // A narrow integer wraps around, and its sign is known only to the op that widens it.
  if (count.getType().isInteger() && count.getType().getIntOrFloatBitWidth() < 32)
    return {};
  if (divisor == 1)
    return signedWord(count);
  if (std::optional<int64_t> constant = Expr(count).constant())
    return *constant % divisor == 0 ? signedWord(*constant / divisor) : Expr();
  Operation *op = count.getDefiningOp();
  if (isa_and_present<arith::IndexCastOp, arith::ExtUIOp>(op))
    return divideExactly(op->getOperand(0), divisor);
  if (!isa_and_present<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op))
    return {};
  Expr left = divideExactly(op->getOperand(0), divisor);
  Expr right = divideExactly(op->getOperand(1), divisor);
  if (isa<arith::MulIOp>(op)) {
    if (right.exists())
      return signedWord(op->getOperand(0)) * right;
    return left.exists() ? left * signedWord(op->getOperand(1)) : Expr();
  }
  if (!left.exists() || !right.exists())
    return {};
  return isa<arith::AddIOp>(op) ? left + right : left - right;
}

Place Places::of(Value offset, int64_t unit) {
  auto op = offset.getDefiningOp<codegen::OffsetOp>();
  if (!op)
    return {Expr(0), Expr(0)};
  if (auto found = known.find({offset, unit}); found != known.end())
    return found->second;

  Place place = of(op.getBase(), unit);
  BuildScope scope(op);
  int64_t size = bytesPerElement(op.getElement());
  if (Expr units = divideExactly(op.getCount(), std::max<int64_t>(unit / size, 1));
      units.exists()) {
    place.index = place.index + units * std::max<int64_t>(size / unit, 1);
  } else {
    Expr bytes = place.remainder + signedWord(op.getCount()) * size;
    place = {place.index + (bytes >> llvm::Log2_64(unit)), bytes & (unit - 1)};
  }
  return known[{offset, unit}] = place;
}
