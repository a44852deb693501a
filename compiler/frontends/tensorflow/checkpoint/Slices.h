// The parts in which a checkpoint stores a tensor, or a saver asks for one.

#pragma once

#include "compiler/frontends/tensorflow/proto/TensorFlow.pb.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <vector>

namespace tfaot::importer {

/// A block of a tensor.
struct Box {
  static Box whole(llvm::ArrayRef<int64_t> dims);
  /// Nothing if the slice does not lie within `dims`.
  static std::optional<Box> of(const proto::TensorSliceProto &slice, llvm::ArrayRef<int64_t> dims);
  /// Reads a saver's `10 4 5,3:-`, which must start with `dims`.
  static std::optional<Box> parse(llvm::StringRef text, llvm::ArrayRef<int64_t> dims);

  int64_t count() const;
  Box intersect(const Box &other) const;

  std::vector<int64_t> starts;
  std::vector<int64_t> sizes;
};

/// Copies the elements that two boxes share, each of which is held in row-major order.
void copyOverlap(const Box &from, const char *source, const Box &to, char *target,
                 int64_t elementBytes);

/// The key under which a checkpoint's index lists one slice of the tensor `name`.
std::string sliceKey(llvm::StringRef name, const proto::TensorSliceProto &slice);

} // namespace tfaot::importer
