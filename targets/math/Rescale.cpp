// The two roundings of `prim.rescale` are one floor:
//
//   (x * mantissa + 2^30 + 2^(30 + shift) - 2^31 * [x < 0]) >> (31 + shift)
//
// The last term of the sum is left out if ties go up.

#include "targets/math/Rescale.h"

#include "dialects/expr/Expr.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tfaot;

constexpr int64_t kInt32Sign = int64_t{1} << 31;

/// For an int64 `shift`.
static Expr roundingOffset(const Expr &shift) { return ((1 << shift) + 1) << 30; }

static Expr rescalePlainly(prim::RescaleOp op) {
  Expr x = op.getX();
  Expr shift = op.getShift();
  Type wide = builder().getI64Type();
  Expr sum = x.to(wide) * Expr(op.getMantissa()).to(wide) + roundingOffset(shift.to(wide));
  if (!op.getTiesUp())
    sum = sum - (x.to(wide) & kInt32Sign);
  return (sum >> 32).like(x) >> (shift - 1);
}

/// The even or the odd lanes, as uint64.
static Expr alternateLanes(const Expr &words, int64_t first) {
  auto order = llvm::map_to_vector(llvm::seq(words.lanes()),
                                   [&](int64_t lane) { return lane | first; });
  Value moved = createOrFold<vector::ShuffleOp>(words.value(), words.value(), order);
  return Expr(moved).bitsAs(builder().getI64Type(), /*isUnsigned=*/true) & UINT32_MAX;
}

/// The reverse, from the low or the high halves.
static Expr mergeLanes(const Expr &even, const Expr &odd, int64_t half) {
  int64_t lanes = 2 * even.lanes();
  auto order = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
    return (lane % 2 * lanes) + (lane / 2 * 2) + half;
  });
  Type word = builder().getI32Type();
  return create<vector::ShuffleOp>(even.bitsAs(word).value(), odd.bitsAs(word).value(), order)
      .getResult();
}

/// SSE2 multiplies only unsigned numbers, so x is offset by 2^31. That costs nothing: LLVM adds it
/// to the bias, and moves the correction out of the loop over rows.
static Expr rescaleByEvenLanes(prim::RescaleOp op, bool shiftsLanes) {
  Expr shift = op.getShift();
  Expr raised = Expr(op.getX()) + INT32_MIN;
  auto sumOf = [&](int64_t first) {
    Expr x = alternateLanes(raised, first);
    Expr mantissa = alternateLanes(op.getMantissa(), first);
    Expr offset = roundingOffset(alternateLanes(shift, first)) - (mantissa << 31);
    if (!shiftsLanes)
      offset = offset + INT64_MIN;
    return op.getTiesUp() ? x * mantissa + offset
                          : x * mantissa + (offset - kInt32Sign) + (x & kInt32Sign);
  };
  if (shiftsLanes)
    return mergeLanes(sumOf(0), sumOf(1), 1) >> (shift - 1);
  Expr factor = 1 << (32 - shift);
  auto shifted = [&](int64_t first) {
    return ((sumOf(first) >> 32) * alternateLanes(factor, first)) >> 31;
  };
  return mergeLanes(shifted(0), shifted(1), 0) - factor;
}

void tfaot::expandRescale(prim::RescaleOp op, WideProducts products) {
  BuildScope scope(op);
  bool hasOneShift = Expr(op.getShift()).constant() ||
                     op.getShift().getDefiningOp<vector::BroadcastOp>() != nullptr;
  Expr result = products == WideProducts::Plain || Expr(op.getX()).lanes() % 4 != 0
                    ? rescalePlainly(op)
                    : rescaleByEvenLanes(op, hasOneShift || products == WideProducts::EvenLanes);
  op.replaceAllUsesWith(result.value());
  op.erase();
}
