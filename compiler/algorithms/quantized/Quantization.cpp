#include "compiler/algorithms/quantized/Quantization.h"

#include "compiler/algorithms/ScalarMath.h"

using namespace mlir;
using namespace tfaot;

static unsigned bitsOf(DType dtype) {
  return storageType(dtype, builder().getContext()).getIntOrFloatBitWidth();
}

int32_t Quantization::lowest() const {
  return static_cast<int32_t>(isUnsigned(dtype) ? 0 : llvm::minIntN(bitsOf(dtype)));
}

int32_t Quantization::highest() const {
  return static_cast<int32_t>(llvm::maxIntN(bitsOf(dtype) + (isUnsigned(dtype) ? 1 : 0)));
}

int32_t Quantization::nearest(float real) const {
  double steps = std::round(real / scale);
  return static_cast<int32_t>(std::clamp<double>(steps + zeroPoint, lowest(), highest()));
}

Tensor Quantization::centered(const Tensor &q) const {
  return mapUnary(q, [&](const Expr &element) { return centered(element); });
}

Expr Quantization::uncentered(const Expr &x, Bounds bounds) const {
  return clamped(x + zeroPoint, bounds);
}

Expr Quantization::clamped(const Expr &q, Bounds bounds) const {
  return convert(clamp(q, nearest(bounds.low), nearest(bounds.high)), dtype);
}

Tensor Quantization::requantized(const Tensor &sums, ArrayRef<double> ratios, Bounds bounds) const {
  SmallVector<int32_t> mantissas, exponents;
  for (double ratio : ratios) {
    auto [mantissa, exponent] = splitMultiplier(ratio);
    mantissas.push_back(mantissa);
    exponents.push_back(mantissa == 0 ? -1 : exponent);
  }
  bool scalesDown = sums.dtype() == DType::Int32 && *llvm::max_element(exponents) < 0 &&
                    *llvm::min_element(mantissas) >= 0;
  PerChannel mantissa(mantissas), exponent(exponents);
  return map(sums.shape(), [&](Indices i) {
    Multiplier multiplier{mantissa(i.back()), exponent(i.back())};
    return uncentered(scalesDown ? scaleDown(sums(i), multiplier, nearest(bounds.low) >= zeroPoint)
                                 : sums(i) * multiplier,
                      bounds);
  });
}

std::optional<int> tfaot::powerOfTwoNear(float scale) {
  float power = std::log2(scale);
  if (std::abs(power - std::round(power)) >= 1e-3F)
    return std::nullopt;
  return static_cast<int>(std::round(power));
}

Expr tfaot::quantize(const Expr &real, const Expr &scale, const Expr &zeroPoint, DType dtype) {
  // Beyond the range of any quantized type, and within that of int32.
  Expr limit = convert(1 << 24, DType::Float32);
  Expr steps = orderedMin(orderedMax(-limit, real / scale), limit);
  return saturate(asInt32(roundHalfAway(steps)) + zeroPoint, dtype);
}

Tensor tfaot::constantVector(ArrayRef<float> values) {
  auto type = RankedTensorType::get(std::ssize(values), builder().getF32Type());
  return constantTensor(DenseElementsAttr::get(type, values), DType::Float32);
}

Tensor tfaot::constantVector(ArrayRef<int32_t> values, DType dtype) {
  unsigned bits = bitsOf(dtype);
  auto type = RankedTensorType::get(std::ssize(values), builder().getIntegerType(bits));
  auto elements = llvm::map_to_vector(
      values, [&](int32_t value) { return APInt(64, value, /*isSigned=*/true).trunc(bits); });
  return constantTensor(DenseElementsAttr::get(type, elements), dtype);
}
