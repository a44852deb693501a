// From offsets in bytes to indices into arrays of words or of vectors.

#pragma once

#include "dialects/expr/Expr.h"

namespace tfaot::vulkan {

struct Place {
  /// Signed words: a count of units, and the bytes beyond them.
  Expr index, remainder;
};

/// Converts each `codegen.offset` where it stands. So what was hoisted out of a loop stays out, and
/// a constant part stays last, where it costs no instruction.
class Places {
public:
  /// `unit` is a power of two.
  Place of(mlir::Value offset, int64_t unit);

private:
  llvm::DenseMap<std::pair<mlir::Value, int64_t>, Place> known;
};

} // namespace tfaot::vulkan
