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
  Expr onX86(X86Integers level) const;

  Expr x, mantissa, shift;
  bool tiesUp, hasOneShift;
};

} // namespace

Expr Rescaling::plainly() const {
  Type wide = builder().getI64Type();
  Expr sum = x.to(wide) * mantissa.to(wide) + (((1 << shift.to(wide)) + 1) << 30);
  if (!tiesUp)
    sum = sum - (x.to(wide) & kInt32Sign);
  return (sum >> 32).like(x) >> (shift - 1);
}

namespace {

/// Spreads the lanes of an int32 vector over two of int64, in the order that is cheapest to
/// shuffle.
struct Halves {
  /// In one half, the pairs of a `low` and a `high` word.
  Expr spread(const Expr &low, const Expr &high, int64_t half) const {
    return shuffle(low, high, lanes,
                   [&](int64_t word) {
                     return (word % 2 * lanes) +
                            (alternates ? (word / 2 * 2) + half : (half * lanes / 2) + (word / 2));
                   })
        .bitsAs(builder().getI64Type());
  }

  /// The high words are junk.
  Expr spread(const Expr &low, int64_t half) const {
    return alternates && half == 0 ? low.bitsAs(builder().getI64Type()) : spread(low, low, half);
  }

  Expr joinHighWords(const Expr &first, const Expr &second) const {
    Type word = builder().getI32Type();
    return shuffle(first.bitsAs(word), second.bitsAs(word), lanes, [&](int64_t lane) {
      return alternates ? (lane % 2 * lanes) + (lane | 1) : (2 * lane) + 1;
    });
  }

  int64_t lanes;
  bool alternates;
};

} // namespace

/// In assembly, because LLVM no longer sees that a factor has 32 bits once it has left the loop.
static Expr multiplyLowWords(const Expr &a, const Expr &b, X86Integers level) {
  if (level == X86Integers::Sse2)
    return assembly("pmuludq $2, $0", "=x,0,x", {a, b});
  return assembly(level == X86Integers::Avx ? "vpmuludq $2, $1, $0" : "vpmuldq $2, $1, $0",
                  "=v,v,v", {a, b});
}

static Expr floatPowerOfTwo(const Expr &exponent) {
  return ((exponent + 127) << 23).bitsAs(builder().getF32Type());
}

/// Before AVX2, products are unsigned, so x is offset by 2^31. And floats shift the lanes.
Expr Rescaling::onX86(X86Integers level) const {
  bool isSigned = level == X86Integers::Avx2;
  bool shifts = isSigned || hasOneShift;
  Halves halves{x.lanes(), /*alternates=*/isSigned};
  Expr input = isSigned ? x : x ^ INT32_MIN;
  Expr unit = shifts ? 1 << (shift - 1) : floatPowerOfTwo(shift - 1).like(x);
  // What is added to the product is this times 2^31, and 2^30.
  Expr offset = isSigned ? unit : unit - mantissa - (tiesUp ? 0 : 1);
  auto sumOf = [&](int64_t half) {
    Expr own = halves.spread(input, half);
    Expr sum = multiplyLowWords(own, halves.spread(mantissa, half), level) +
               halves.spread((offset << 31) + (1 << 30), offset >> 1, half);
    if (tiesUp)
      return sum;
    return isSigned ? sum - (own & kInt32Sign) : sum + (own & kInt32Sign);
  };
  Expr high = halves.joinHighWords(sumOf(0), sumOf(1));
  if (shifts)
    return high >> (shift - 1);
  return ((high & -unit).to(builder().getF32Type()) * floatPowerOfTwo(1 - shift)).like(x);
}

static Expr expand(const Rescaling &whole, NativeMath native) {
  int64_t lanes = whole.x.lanes();
  if (native.x86Integers == X86Integers::None || lanes < 4 || !llvm::isPowerOf2_64(lanes))
    return whole.plainly();
  if (4 * lanes <= native.integerBytes)
    return whole.onX86(native.x86Integers);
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
  auto splat = op.getShift().getDefiningOp<vector::BroadcastOp>();
  bool hasOneShift = splat || matchPattern(op.getShift(), m_Constant());
  Rescaling rescaling{op.getX(), op.getMantissa(), op.getShift(), op.getTiesUp(), hasOneShift};
  op.replaceAllUsesWith(expand(rescaling, native).value());
  op.erase();
}
