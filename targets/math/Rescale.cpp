// The two roundings of `prim.rescale` are one floor:
//
//   (x * mantissa + 2^30 + 2^(30 + shift) - 2^31 * [x < 0]) >> (31 + shift)
//
// The last term of the sum is left out if ties go up.

#include "targets/math/Rescale.h"

#include "targets/math/Vectors.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tfaot;

constexpr int64_t kInt32Sign = int64_t{1} << 31;

namespace {

struct Rescaling {
  Expr plainly() const;
  Expr byEvenLanes(X86Integers level) const;

  Expr x, mantissa, shift;
  bool tiesUp, hasOneShift;
};

} // namespace

/// For an int64 `shift`.
static Expr roundingOffset(const Expr &shift) { return ((1 << shift) + 1) << 30; }

Expr Rescaling::plainly() const {
  Type wide = builder().getI64Type();
  Expr sum = x.to(wide) * mantissa.to(wide) + roundingOffset(shift.to(wide));
  if (!tiesUp)
    sum = sum - (x.to(wide) & kInt32Sign);
  return (sum >> 32).like(x) >> (shift - 1);
}

/// The even or the odd lanes, in the low halves of uint64 lanes whose high halves are junk.
static Expr alternateLanes(const Expr &words, int64_t first) {
  Expr moved = first == 0 ? words : shuffle(words, words, words.lanes(), [](int64_t lane) {
    return lane | 1;
  });
  return moved.bitsAs(builder().getI64Type(), /*isUnsigned=*/true);
}

/// The reverse, from the low or the high halves.
static Expr mergeLanes(const Expr &even, const Expr &odd, int64_t half) {
  int64_t lanes = 2 * even.lanes();
  Type word = builder().getI32Type();
  return shuffle(even.bitsAs(word), odd.bitsAs(word), lanes,
                 [&](int64_t lane) { return (lane % 2 * lanes) + (lane / 2 * 2) + half; });
}

/// In assembly, because LLVM no longer sees that a factor has 32 bits once it has left the loop.
static Expr multiplyLowHalves(const Expr &a, const Expr &b, X86Integers level) {
  if (level == X86Integers::Sse2)
    return assembly("pmuludq $2, $0", "=x,0,x", {a, b});
  return assembly(level == X86Integers::Avx ? "vpmuludq $2, $1, $0" : "vpmuldq $2, $1, $0",
                  "=v,v,v", {a, b});
}

Expr Rescaling::byEvenLanes(X86Integers level) const {
  // Without signed products, x is offset by 2^31. Without shifts, another product stands in.
  bool isSigned = level == X86Integers::Avx2;
  bool shifts = isSigned || hasOneShift;
  Expr input = isSigned ? x : x ^ INT32_MIN;
  auto sumOf = [&](int64_t first) {
    Expr own = alternateLanes(input, first);
    Expr factor = alternateLanes(mantissa, first);
    Expr offset = roundingOffset(alternateLanes(shift, first) & UINT32_MAX);
    if (!isSigned)
      offset = offset - ((factor & UINT32_MAX) << 31) - (tiesUp ? 0 : kInt32Sign);
    Expr sum = multiplyLowHalves(own, factor, level) + (shifts ? offset : offset + INT64_MIN);
    if (tiesUp)
      return sum;
    return isSigned ? sum - (own & kInt32Sign) : sum + (own & kInt32Sign);
  };
  if (shifts)
    return mergeLanes(sumOf(0), sumOf(1), 1) >> (shift - 1);
  Expr power = 1 << (32 - shift);
  auto shifted = [&](int64_t first) {
    return multiplyLowHalves(sumOf(first) >> 32, alternateLanes(power, first), level) >> 31;
  };
  return mergeLanes(shifted(0), shifted(1), 0) - power;
}

static Expr expand(const Rescaling &whole, NativeMath native) {
  int64_t lanes = whole.x.lanes();
  if (native.x86Integers == X86Integers::None || lanes < 4 || !llvm::isPowerOf2_64(lanes))
    return whole.plainly();
  if (4 * lanes <= native.integerBytes)
    return whole.byEvenLanes(native.x86Integers);
  auto expandHalf = [&](int64_t first) {
    Rescaling half = whole;
    for (Expr *operand : {&half.x, &half.mantissa, &half.shift})
      *operand = shuffle(*operand, *operand, lanes / 2, [&](int64_t lane) { return first + lane; });
    return expand(half, native);
  };
  return concatenate({expandHalf(0), expandHalf(lanes / 2)});
}

void tfaot::expandRescale(prim::RescaleOp op, NativeMath native) {
  BuildScope scope(op);
  bool hasOneShift = Expr(op.getShift()).constant() ||
                     op.getShift().getDefiningOp<vector::BroadcastOp>() != nullptr;
  Rescaling rescaling{op.getX(), op.getMantissa(), op.getShift(), op.getTiesUp(), hasOneShift};
  op.replaceAllUsesWith(expand(rescaling, native).value());
  op.erase();
}
