// Halves are converted as integers, which holds their subnormals although float32's are flushed.

#include "compiler/lowering/Encoding.h"

#include "dialects/expr/Replay.h"
#include "dialects/support/Elements.h"

#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace tfaot;

// The bits of a float32.
constexpr int64_t kSignBit = 0x80000000;
constexpr int64_t kInfinityBits = 0x7F800000;
constexpr int64_t kQuietBit = 0x00400000;
constexpr int64_t kLargestFloat16 = 0x477FE000;
constexpr int64_t kMinNormalFloat16 = 0x38800000;

// How many bits of a float32's fraction each half lacks.
constexpr int kFloat16Shift = 13;
constexpr int kBFloat16Shift = 16;

/// Between the exponent of a float16 and that of a float32, in the place of the latter.
constexpr int64_t kBiasDifference = (127 - 15) << 23;
constexpr int64_t kFloat16Infinity = 0x7C00;
/// A subnormal float16 is a multiple of this.
constexpr double kMinFloat16 = 0x1p-24;

static Expr bitsOfFloat(const Expr &x) { return x.bitsAs(builder().getI32Type(), true); }
static Expr floatOfBits(const Expr &bits) { return bits.bitsAs(builder().getF32Type()); }

bool tfaot::isHalf(DType dtype) { return dtype == DType::Float16 || dtype == DType::BFloat16; }

bool tfaot::isComplex(DType dtype) {
  return dtype == DType::Complex64 || dtype == DType::Complex128;
}

DType tfaot::computedType(DType dtype) {
  if (isHalf(dtype) || dtype == DType::Complex64)
    return DType::Float32;
  return dtype == DType::Complex128 ? DType::Float64 : dtype;
}

Expr tfaot::roundToHalf(const Expr &x, DType half) {
  int shift = half == DType::Float16 ? kFloat16Shift : kBFloat16Shift;
  int64_t unit = int64_t{1} << shift;
  Expr size = bitsOfFloat(x) & ~kSignBit;
  Expr rounded = (size + (unit / 2 - 1) + ((size >> shift) & 1)) & -unit;
  if (half == DType::Float16) {
    Expr tiny = apply<math::RoundEvenOp>(floatOfBits(size) * (1 / kMinFloat16)) * kMinFloat16;
    rounded = select(size < kMinNormalFloat16, bitsOfFloat(tiny), rounded);
    rounded = select(rounded > kLargestFloat16, kInfinityBits, rounded);
  }
  rounded = select(size > kInfinityBits, (size | kQuietBit) & -unit, rounded);
  return floatOfBits(rounded | (bitsOfFloat(x) & kSignBit));
}

static Expr widenHalf(const Expr &stored, DType half) {
  Expr bits = convert(stored, DType::UInt32);
  Expr leading = bits << kBFloat16Shift;
  if (half == DType::BFloat16)
    return floatOfBits(leading);
  Expr size = bits & 0x7FFF;
  Expr normal = (size << kFloat16Shift) + kBiasDifference;
  Expr tiny = bitsOfFloat(convert(convert(size, DType::Int32), DType::Float32) * kMinFloat16);
  Expr wide = select(normal < kMinNormalFloat16, tiny, normal);
  return floatOfBits(select(size >= kFloat16Infinity, normal | kInfinityBits, wide) |
                     (leading & kSignBit));
}

/// `x` must have been rounded.
static Expr narrowToHalf(const Expr &x, DType half) {
  Expr bits = bitsOfFloat(x);
  if (half == DType::BFloat16)
    return convert(bits >> kBFloat16Shift, DType::UInt16);
  Expr size = bits & ~kSignBit;
  Expr normal = (size - kBiasDifference) >> kFloat16Shift;
  Expr steps = floatOfBits(min(size, kMinNormalFloat16)) * (1 / kMinFloat16);
  Expr narrow = select(size < kMinNormalFloat16, convert(steps, DType::Int32).like(size), normal);
  narrow = select(size >= kInfinityBits, (size >> kFloat16Shift) & 0x7FFF, narrow);
  return convert(narrow | (bits & kSignBit) >> kBFloat16Shift, DType::UInt16);
}

Edge Encoding::decode(const Tensor &encoded) const {
  Edge edge = encoded;
  if (isHalf(dtype)) {
    edge.tensor = map(encoded.shape(), [&](Indices i) { return widenHalf(encoded(i), dtype); });
    edge.half = dtype;
  } else if (isComplex(dtype)) {
    auto part = [&](const Index &which) {
      return map(encoded.shape().drop_back(), [&](Indices i) { return encoded(joined(i, which)); });
    };
    edge.tensor = part(0);
    edge.imaginary = part(1);
  }
  return edge;
}

Tensor tfaot::encode(const Edge &edge) {
  const Tensor &x = edge.tensor;
  if (edge.half)
    return map(x.shape(), [&](Indices i) { return narrowToHalf(x(i), edge.dtype()); });
  if (!edge.imaginary.exists())
    return x;
  return map(joined(x.shape(), Index(2)), [&](Indices i) {
    return select(i.back() == 0, x(i.drop_back()), edge.imaginary(i.drop_back()));
  });
}

Edge tfaot::constantEdge(ElementsAttr elements, DType dtype) {
  if (computedType(dtype) == dtype)
    return constantTensor(elements, dtype);
  Encoding encoding(dtype);
  SmallVector<int64_t> dims(elements.getShapedType().getShape());
  bool isSplat = isa<SplatElementsAttr>(elements);
  auto type = RankedTensorType::get(encoding.shapeFor(isSplat ? SmallVector<int64_t>() : dims),
                                    storageType(encoding.element(), elements.getContext()));
  if (auto blob = dyn_cast<DenseResourceElementsAttr>(elements))
    elements = DenseResourceElementsAttr::get(type, blob.getRawHandle());
  else
    elements = DenseElementsAttr::getFromRawBuffer(type, storedBytes(elements));

  Edge edge = encoding.decode(constantTensor(elements, encoding.element()));
  for (Tensor *part : {&edge.tensor, &edge.imaginary})
    if (isSplat && !dims.empty() && part->exists())
      *part = map(Shape(ArrayRef(dims)), [&](Indices) { return (*part)({}); });
  return edge;
}
