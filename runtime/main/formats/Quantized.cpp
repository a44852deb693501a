#include "runtime/main/formats/Quantized.h"

#include "runtime/main/formats/Elements.h"
#include "runtime/support/Numbers.h"

#include <cmath>
#include <cstring>

namespace tfaot::runtime {
namespace {

int64_t lowestOf(const ElementInfo &element) {
  return element.kind == ElementKind::Signed ? -(int64_t{1} << (8 * element.bytes - 1)) : 0;
}

} // namespace

bool quantize(OwnedTensor &tensor, tfaot_type type, const tfaot_quantization &quantization,
              Error &error) {
  const ElementInfo &element = elementInfo(type);
  if (tensor.type == type)
    return true;
  if (!isFloating(tensor.type))
    return error.fail("it holds %s, and the input is quantized; give %s for the model's own "
                      "integers, or float32 for the real values",
                      elementInfo(tensor.type).name, element.name);
  Numbers numbers(tensor.view());
  Array<char> bytes;
  if (!bytes.resize(numbers.size() * element.bytes))
    return error.outOfMemory();
  auto lowest = static_cast<double>(lowestOf(element) - quantization.zero_point);
  double highest = lowest + (1 << (8 * element.bytes)) - 1;
  for (size_t index = 0; index < numbers.size(); ++index) {
    if (std::isnan(numbers[index]))
      return error.fail("number %zu is NaN, which a quantized input cannot hold", index);
    // Rounded as a QUANTIZE operator would.
    float ratio = static_cast<float>(numbers[index]) / quantization.scale;
    double steps = std::clamp<double>(ratio, lowest, highest);
    auto stored = static_cast<int32_t>(steps + (steps < 0 ? -0.5 : 0.5)) + quantization.zero_point;
    memcpy(&bytes[index * element.bytes], &stored, element.bytes);
  }
  tensor.type = type;
  tensor.bytes = std::move(bytes);
  return true;
}

bool dequantize(const tfaot_tensor &tensor, const tfaot_quantization &quantization,
                OwnedTensor &real) {
  if (!real.describe(tensor))
    return false;
  real.type = TFAOT_FLOAT32;
  if (!real.allocate())
    return false;
  Numbers numbers(tensor);
  for (size_t index = 0; index < numbers.size(); ++index) {
    auto value =
        static_cast<float>((numbers[index] - quantization.zero_point) * quantization.scale);
    memcpy(&real.bytes[index * sizeof(value)], &value, sizeof(value));
  }
  return true;
}

PixelScale snapToBytes(const PixelScale &scale, tfaot_type type,
                       const tfaot_quantization &quantization) {
  const ElementInfo &element = elementInfo(type);
  PixelScale exact =
      pixelScaleOfBytes(quantization.scale, quantization.zero_point - lowestOf(element));
  return element.bytes == 1 && scale.givesPixelsOf(exact) ? exact : scale;
}

} // namespace tfaot::runtime
