// Conversions between types, of values and of bits.

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/ComplexEdges.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/Encoding.h"
#include "compiler/lowering/Parts.h"
#include "dialects/support/Elements.h"

using namespace mlir;
using namespace tfaot;

/// As x86 converts: NaN, and whatever is out of range, becomes the least integer.
static Expr truncateToSigned(const Expr &x, int width) {
  double limit = std::ldexp(1.0, width - 1);
  return select(abs(x) < limit, x, -limit).to(builder().getIntegerType(width));
}

/// Types for which x86 has no instruction go through the next that holds them, and wrap.
static Expr truncateToInteger(const Expr &x, DType dtype) {
  if (dtype == DType::UInt64) {
    constexpr double kTopBit = 0x1p63;
    return select(x >= kTopBit, truncateToSigned(x - kTopBit, 64) ^ INT64_MIN,
                  truncateToSigned(x, 64));
  }
  return truncateToSigned(x, dtype == DType::Int64 || dtype == DType::UInt32 ? 64 : 32);
}

static int precisionOf(DType dtype) {
  Type type = storageType(partType(dtype), builder().getContext());
  return static_cast<int>(cast<FloatType>(type).getFPMantissaWidth());
}

/// `Truncate` clears the bits that the result has no room for, which leaves nothing to round.
static int truncatedBits(const Node &node, const Tensor &x, DType to) {
  if (!node.boolAttr("Truncate") || !isFloat(x.dtype()) || !isFloat(computedType(to)))
    return 0;
  // TensorFlow reaches bfloat16 by truncation from float32 alone, and leaves halves by rounding.
  DType from = node.declaredType("SrcT", x.dtype());
  if (isHalf(from) || (to == DType::BFloat16 && from != DType::Float32))
    return 0;
  return std::max(precisionOf(x.dtype()) - precisionOf(to), 0);
}

static Expr withoutLowBits(const Expr &x, int count) {
  Expr bits = x.bitsAs(builder().getIntegerType(x.type().getIntOrFloatBitWidth()));
  return select(isNan(x), x, (bits & -(int64_t{1} << count)).bitsAs(x.type()));
}

static Tensor converted(const Node &node, Tensor x) {
  if (int count = truncatedBits(node, x, node.declaredType("DstT")))
    x = mapUnary(x, [&](Expr a) { return withoutLowBits(a, count); });
  DType to = node.typeAttr("DstT");
  if (to == x.dtype())
    return x;
  bool truncates = isFloat(x.dtype()) && !isFloat(to) && to != DType::Bool;
  return mapUnary(x, [&](Expr a) { return convert(truncates ? truncateToInteger(a, to) : a, to); });
}

/// Only the real part becomes a real number.
static Results castComplex(const Node &node) {
  Edges parts{partOf(node.snapshot(0), Part::Real)};
  Tensor real = converted(node, node.withInputs(parts).input(0));
  if (!isComplex(node.declaredType("DstT")))
    return real;
  const Tensor &imaginary = node.snapshot(0).imaginary();
  return imaginary.exists() ? joinParts(real, converted(node, imaginary)) : asComplex(real);
}

static int64_t bitsIn(DType dtype) {
  return 8 * bytesPerElement(storageType(dtype, builder().getContext()));
}

/// The bytes of `x`, lowest first, as a row of elements of another type.
static Tensor regrouped(const Tensor &x, DType dtype) {
  int64_t from = bitsIn(x.dtype());
  int64_t to = bitsIn(dtype);
  Tensor row = reshape(x, x.size());
  auto word = [&](const Index &at) { return row(at).bitsAs(builder().getIntegerType(from), true); };
  Type result = builder().getIntegerType(to);
  return map(x.size() * from / to, [&](Indices i) {
    Expr bits = Expr(0).to(result, true);
    if (from > to) {
      Expr whole = word(i[0] / (from / to));
      bits = (whole >> Expr(i[0] % (from / to) * to).like(whole)).like(bits);
    }
    for (int64_t piece = 0; piece < to / from; ++piece)
      bits = bits | word(i[0] * (to / from) + piece).like(bits) << piece * from;
    return bits.bitsAs(storageType(dtype, builder().getContext()), isUnsigned(dtype));
  });
}

/// A narrower type adds a last axis, and a wider one takes it away.
static Results reinterpretBits(const Node &node) {
  Edge x = node.snapshot(0).imaginary().exists() ? node.snapshot(0)
                                                 : typedInput(node, 0, Takes::Numbers);
  DType from = node.declaredType("T", x.dtype());
  DType to = node.declaredType("type");
  if (to == DType::Bool)
    node.refuse("cannot make bools");
  if (from != x.dtype())
    node.refuse(llvm::formatv("has T={0}, and was given {1}", from, x.kind()));
  Shape shape(x.tensor().shape());
  if (bitsIn(from) > bitsIn(to)) {
    shape.push_back(bitsIn(from) / bitsIn(to));
  } else if (bitsIn(from) < bitsIn(to)) {
    if (shape.empty())
      node.refuse(llvm::formatv("cannot make {0} of one {1}", to, from));
    node.unify(shape.pop_back_val(), bitsIn(to) / bitsIn(from),
               "its last dimension and the ratio of the types' sizes");
  }
  Encoding encoding(to);
  return encoding.decode(
      reshape(regrouped(encode(x), encoding.element()), encoding.shapeFor(shape)));
}

static const OpFamily castOps([](OpTable &ops) {
  ops.add("Cast", [](const Node &node) { return converted(node, node.input(0)); }).keepsRank();
  ops.addComplex("Cast", castComplex);
  ops.add("Bitcast", reinterpretBits).readsBits();
  ops.addComplex("Bitcast", reinterpretBits);
});
