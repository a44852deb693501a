// A tensor that owns its shape and its elements.

#pragma once

#include "runtime/os/Array.h"
#include "runtime/support/Tensors.h"

#include <string_view>

namespace tfaot::runtime {

inline std::string_view elementsOf(const tfaot_tensor &tensor) {
  return {static_cast<const char *>(tensor.data),
          byteSize(tensor.type, shapeOf(tensor)).value_or(0)};
}

/// The functions return false if memory ran out.
struct OwnedTensor {
  tfaot_tensor view() const { return {nullptr, type, shape.size(), shape.data(), bytes.data()}; }

  /// Takes the type and the shape, whose dimensions may be dynamic.
  bool describe(const tfaot_tensor &tensor) {
    type = tensor.type;
    if (!shape.resize(tensor.rank))
      return false;
    std::copy_n(tensor.shape, shape.size(), shape.data());
    return true;
  }

  /// Makes room for the elements, which have no values yet.
  bool allocate() {
    std::optional<size_t> size = byteSize(type, shape);
    return size && bytes.resize(*size);
  }

  bool copy(const tfaot_tensor &tensor) {
    if (!describe(tensor) || !allocate())
      return false;
    std::ranges::copy(elementsOf(tensor), bytes.data());
    return true;
  }

  tfaot_type type = TFAOT_UNKNOWN_TYPE;
  Array<int64_t> shape;
  Array<char> bytes;
};

} // namespace tfaot::runtime
