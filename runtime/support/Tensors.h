// Element types and shapes.

#pragma once

#include "runtime/include/tfaot.h"
#include "runtime/support/Text.h"

#include <cstdint>
#include <optional>
#include <span>

namespace tfaot::runtime {

/// The letters are NumPy's, which has no bfloat16 and stores it as raw bytes.
enum class ElementKind : char {
  Bool = 'b',
  Signed = 'i',
  Unsigned = 'u',
  Float = 'f',
  Complex = 'c',
  Raw = 'V',
};

struct ElementInfo {
  tfaot_type type;
  char name[sizeof("complex128")];
  ElementKind kind;
  size_t bytes;
};

/// A type that is not known gets the name "unknown" and no bytes.
const ElementInfo &elementInfo(tfaot_type type);
/// Returns null if no type is stored so.
const ElementInfo *findElement(ElementKind kind, size_t bytes);

using Shape = std::span<const int64_t>;

inline Shape shapeOf(const tfaot_tensor &tensor) { return {tensor.shape, tensor.rank}; }

/// Returns nothing if a dimension is negative or the size is more than memory can have.
std::optional<size_t> byteSize(tfaot_type type, Shape shape);

/// Spells a shape as --input takes it: 1x224x224x3, ?x10 or scalar.
Text<256> formatShape(Shape shape);

} // namespace tfaot::runtime
