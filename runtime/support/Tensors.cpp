#include "runtime/support/Tensors.h"

#include <cinttypes>

namespace tfaot::runtime {
namespace {

using enum ElementKind;

constexpr ElementInfo elements[] = {
    {TFAOT_FLOAT32, "float32", Float, 4},
    {TFAOT_INT32, "int32", Signed, 4},
    {TFAOT_INT64, "int64", Signed, 8},
    {TFAOT_UINT8, "uint8", Unsigned, 1},
    {TFAOT_BOOL, "bool", Bool, 1},
    {TFAOT_FLOAT64, "float64", Float, 8},
    {TFAOT_FLOAT16, "float16", Float, 2},
    {TFAOT_BFLOAT16, "bfloat16", Raw, 2},
    {TFAOT_INT8, "int8", Signed, 1},
    {TFAOT_INT16, "int16", Signed, 2},
    {TFAOT_UINT16, "uint16", Unsigned, 2},
    {TFAOT_UINT32, "uint32", Unsigned, 4},
    {TFAOT_UINT64, "uint64", Unsigned, 8},
    {TFAOT_COMPLEX64, "complex64", Complex, 8},
    {TFAOT_COMPLEX128, "complex128", Complex, 16},
};
constexpr ElementInfo unknownElement = {TFAOT_UNKNOWN_TYPE, "unknown", Raw, 0};

} // namespace

const ElementInfo &elementInfo(tfaot_type type) {
  for (const ElementInfo &element : elements)
    if (element.type == type)
      return element;
  return unknownElement;
}

const ElementInfo *findElement(ElementKind kind, size_t bytes) {
  for (const ElementInfo &element : elements)
    if (element.kind == kind && element.bytes == bytes)
      return &element;
  return nullptr;
}

std::optional<size_t> byteSize(tfaot_type type, Shape shape) {
  // Even an empty tensor has strides, so its other dimensions must not overflow either.
  auto bytes = static_cast<ptrdiff_t>(elementInfo(type).bytes);
  bool isEmpty = false;
  for (int64_t dim : shape) {
    if (dim == 0)
      isEmpty = true;
    else if (dim < 0 || __builtin_mul_overflow(bytes, dim, &bytes))
      return std::nullopt;
  }
  return isEmpty ? 0 : bytes;
}

Text<256> formatShape(Shape shape) {
  Text<256> text;
  for (int64_t dim : shape) {
    if (!text.empty())
      text.append("x");
    if (dim == -1)
      text.append("?");
    else
      text.append("%" PRId64, dim);
  }
  if (shape.empty())
    text.append("scalar");
  return text;
}

} // namespace tfaot::runtime
