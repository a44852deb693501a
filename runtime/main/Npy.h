// NumPy's .npy format.

#pragma once

#include "runtime/os/Files.h"
#include "runtime/support/Array.h"
#include "runtime/support/Tensors.h"

namespace tfaot::runtime {

/// A tensor that owns its shape and its elements.
struct OwnedTensor {
  tfaot_tensor view() const { return {nullptr, type, shape.size(), shape.data(), bytes.data()}; }

  /// Returns false if memory ran out.
  bool copy(const tfaot_tensor &tensor) {
    type = tensor.type;
    if (!shape.resize(tensor.rank) || !bytes.resize(byteSize(type, shapeOf(tensor)).value_or(0)))
      return false;
    std::copy_n(tensor.shape, shape.size(), shape.data());
    std::copy_n(static_cast<const char *>(tensor.data), bytes.size(), bytes.data());
    return true;
  }

  tfaot_type type = TFAOT_UNKNOWN_TYPE;
  Array<int64_t> shape;
  Array<char> bytes;
};

/// Reads any version, byte order and element order, from a file or a pipe.
bool readNpy(const char *path, OwnedTensor &tensor, Error &error);

/// After a failure, `os::fileError` says why.
bool writeNpy(const os::File &file, const tfaot_tensor &tensor);

} // namespace tfaot::runtime
