// Halves are converted as integers, which holds their subnormals although float32's are flushed.

#include "targets/math/LowerHalves.h"

#include "dialects/expr/Expr.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/AttrTypeSubElements.h"

using namespace mlir;
using namespace tfaot;

// The bits of a float32.
constexpr int64_t kSignBit = 0x80000000;
constexpr int64_t kInfinityBits = 0x7F800000;
constexpr int64_t kQuietBit = 0x00400000;
constexpr int64_t kBitsOfOneHalf = 0x3F000000;
constexpr int64_t kMinNormalFloat16 = 0x38800000;

// How many bits of a float32's fraction each half lacks.
constexpr int kFloat16Shift = 13;
constexpr int kBFloat16Shift = 16;

/// Between the exponent of a float16 and that of a float32, in the place of the latter.
constexpr int64_t kBiasDifference = (127 - 15) << 23;
constexpr int64_t kFloat16Infinity = 0x7C00;

static Expr bitsOfFloat(const Expr &x) { return x.bitsAs(builder().getI32Type(), true); }
static Expr floatOfBits(const Expr &bits) { return bits.bitsAs(builder().getF32Type()); }

static bool isHalfType(Type type) {
  return isa<Float16Type, BFloat16Type>(getElementTypeOrSelf(type));
}

static Expr widenHalf(const Expr &stored, Type half) {
  Expr bits = stored.to(builder().getI32Type(), true);
  Expr leading = bits << kBFloat16Shift;
  if (half.isBF16())
    return floatOfBits(leading);
  Expr size = (bits & 0x7FFF) << kFloat16Shift;
  Expr biased = size + kBiasDifference;
  // Scaling as a float would be shorter, but CUDA would replace the bits of a NaN.
  Expr normal = floatOfBits(
      select(size >= (kFloat16Infinity << kFloat16Shift), biased + kBiasDifference, biased));
  // A subnormal has no implicit 1 and twice the scale. Only for one is this the smaller number.
  Expr tiny = normal + normal - 0x1p-14;
  return floatOfBits(bitsOfFloat(select(tiny < normal, tiny, normal)) | (leading & kSignBit));
}

/// Drops the low `shift` bits, rounding to the nearest and ties to even.
static Expr roundedShift(const Expr &bits, int shift) {
  return (bits + ((1 << (shift - 1)) - 1) + ((bits >> shift) & 1)) >> shift;
}

static Expr narrowToHalf(const Expr &x, Type half) {
  Expr size = bitsOfFloat(x) & ~kSignBit;
  Expr narrow = roundedShift(size, kBFloat16Shift);
  Expr nan = (size | kQuietBit) >> kBFloat16Shift;
  if (half.isF16()) {
    // The last bit of this sum is worth the least float16, so the addition rounds.
    Expr tiny = bitsOfFloat(floatOfBits(size) + 0.5) - kBitsOfOneHalf;
    Expr normal = min(roundedShift(size - kBiasDifference, kFloat16Shift), kFloat16Infinity);
    narrow = select(size < kMinNormalFloat16, tiny, normal);
    nan = ((size | kQuietBit) >> kFloat16Shift) & 0x7FFF;
  }
  Expr sign = (bitsOfFloat(x) & kSignBit) >> kBFloat16Shift;
  return (select(size > kInfinityBits, nan, narrow) | sign).to(builder().getI16Type());
}

/// LLVM would move the arithmetic around a conversion into float16, and then call a library for it.
static Expr fenced(const Expr &x) {
  auto name = builder().getStringAttr("llvm.arithmetic.fence");
  return create<LLVM::CallIntrinsicOp>(x.type(), name, x.value()).getResult(0);
}

/// Whether `op` computes with halves, rather than moving them.
static bool computesWithHalves(Operation *op) {
  return isa_and_present<arith::ArithDialect, math::MathDialect>(op->getDialect()) &&
         !isa<arith::ConstantOp, arith::SelectOp, arith::BitcastOp, arith::ExtFOp, arith::TruncFOp>(
             op) &&
         (llvm::any_of(op->getOperandTypes(), isHalfType) ||
          isHalfType(op->getResult(0).getType()));
}

static void computeInFloat32(Operation *op) {
  BuildScope scope(op);
  Type single = builder().getF32Type();
  for (OpOperand &operand : op->getOpOperands())
    if (isHalfType(operand.get().getType()))
      operand.set(Expr(operand.get()).to(single).value());
  Value result = op->getResult(0);
  Type half = result.getType();
  if (!isHalfType(half))
    return;
  result.setType(withLanes(single, Expr(result).lanes()));
  builder().setInsertionPointAfter(op);
  auto narrowed = create<arith::TruncFOp>(half, result);
  result.replaceAllUsesExcept(narrowed, narrowed);
}

static void retypeAsIntegers(Operation *root) {
  Type bits = IntegerType::get(root->getContext(), 16);
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](FloatType type) -> Type { return isHalfType(type) ? bits : type; });
  replacer.addReplacement([&](FloatAttr number) -> Attribute {
    if (!isHalfType(number.getType()))
      return number;
    return IntegerAttr::get(bits, number.getValue().bitcastToAPInt());
  });
  replacer.addReplacement([&](DenseFPElementsAttr numbers) -> Attribute {
    return isHalfType(numbers.getType()) ? numbers.bitcast(bits) : numbers;
  });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

/// The `half` that `op` takes or gives is an integer by now.
static void lowerConversion(Operation *op, Type half, bool isNative) {
  BuildScope scope(op);
  Type single = builder().getF32Type();
  Expr source(op->getOperand(0), /*isUnsigned=*/true);
  Type type = getElementTypeOrSelf(op->getResult(0));
  Expr result;
  if (isa<arith::ExtFOp>(op))
    result = (isNative ? fenced(source.bitsAs(half).to(single)) : widenHalf(source, half)).to(type);
  else if (isNative)
    result = fenced(source.to(single)).to(half).bitsAs(type);
  else
    result = narrowToHalf(source.to(single), half);
  op->getResult(0).replaceAllUsesWith(result.value());
  op->erase();
}

void tfaot::lowerHalves(Operation *root, bool convertsFloat16) {
  bool hasHalves = false;
  root->walk([&](Operation *op) {
    hasHalves |= llvm::any_of(op->getResultTypes(), isHalfType);
    if (computesWithHalves(op))
      computeInFloat32(op);
  });
  if (!hasHalves)
    return;
  SmallVector<std::pair<Operation *, Type>> conversions;
  root->walk([&](Operation *op) {
    if (isa<arith::ExtFOp, arith::TruncFOp>(op))
      for (Value value : {op->getOperand(0), Value(op->getResult(0))})
        if (isHalfType(value.getType()))
          conversions.emplace_back(op, getElementTypeOrSelf(value));
  });
  retypeAsIntegers(root);
  for (auto [op, half] : conversions)
    lowerConversion(op, half, convertsFloat16 && half.isF16());
}
