#pragma once

#include "dialects/expr/Index.h"

namespace tfaot {

/// Where an element lies, under any reshapes, slices and transposes.
struct Origin {
  mlir::Value tensor;
  /// Row-major, in terms of the indices of the formula's own nest.
  Index position;
};

/// None, unless `formula`, in a nest's region, is a read without a guard.
std::optional<Origin> originOf(mlir::Value formula);

/// Products with the same weights and input are taken for an unrolled loop from this many on. Fewer
/// rows than a microkernel's would gain little from being multiplied together.
constexpr size_t kMinUnrolledSteps = 4;

} // namespace tfaot
