// A target is a row of data. Schedules read the row, and nothing tests a target's name.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace tfaot {

struct GpuTarget {
  llvm::StringRef name;
  /// Empty, or "minimal" for a target's second row, which fits every device.
  llvm::StringRef variant;
  llvm::StringRef products;
  /// A target that is carried too, for machines whose driver cannot load this one.
  llvm::StringRef fallback;
};

/// Best first among the rows of one name.
llvm::ArrayRef<GpuTarget> gpuTargets();

} // namespace tfaot
