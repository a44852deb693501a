// A target is a row of data. Schedules read the row, and nothing tests a target's name.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace tfaot {

/// The last step, which turns scheduled code into what a driver loads.
enum class GpuLowering : uint8_t { Amdgpu, Nvptx, OpenClC, Spir, SpirV };

struct GpuTarget {
  llvm::StringRef name;
  /// Empty, or "minimal" for a target's second row, which fits every device.
  llvm::StringRef variant;
  llvm::StringRef products;
  /// A target that is carried too, for machines whose driver cannot load this one.
  llvm::StringRef fallback;

  GpuLowering lowering;
  /// The most work-items in a group: a power of two, and at least 64.
  int64_t groupSize;
  /// Work-items that run in step. A smaller group leaves lanes idle.
  int64_t waveSize;
  /// The most shared memory that a group may use.
  int64_t sharedBytes;
  /// The most words of registers that an item should take, if a few waves are to fit beside it.
  int64_t registers;
  /// Those of a well-known product. A launch with fewer groups leaves some idle.
  int64_t computeUnits;
  /// The width of offsets and indices.
  unsigned indexBits = 32;
};

/// Best first among the rows of one name.
llvm::ArrayRef<GpuTarget> gpuTargets();

} // namespace tfaot
