// A target description is plain data. Schedules are chosen from it, and nothing tests its name.

#pragma once

#include "targets/cpu/Platform.h"
#include "targets/math/ExpandMath.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace tfaot {

struct CpuTarget {
  llvm::StringRef name;
  /// As in --device=cpu:avx2.
  llvm::StringRef variant;
  llvm::StringRef products;

  const Architecture *architecture;
  llvm::StringRef processor, features;
  /// The processor whose costs guide instruction selection.
  llvm::StringRef tuning;
  /// The `manifest::CpuFeature`s that the runtime must find.
  uint32_t requirements;

  int64_t vectorBytes;
  int64_t vectorRegisters;
  bool hasFma;
  /// A load can fill all lanes with one element, so that no shuffle has to.
  bool hasBroadcastLoad;
  /// Loads and stores can skip lanes, in one instruction.
  bool hasMaskedMemory;
  /// Vectors can be rounded to whole numbers, in one instruction.
  bool hasRounding;
  /// So can they be converted between float16 and float32.
  bool convertsFloat16;
  /// The second-level cache of the smallest common processor of this kind.
  int64_t cacheBytes;
  /// Without it, even memory that is never written takes room.
  bool hasVirtualMemory = true;
  /// What the tile of a `prim.group` may touch.
  int64_t groupBytes = cacheBytes;

  NativeMath nativeMath() const { return {.rounding = hasRounding, .fma = hasFma}; }
};

/// Best first among those of one architecture.
llvm::ArrayRef<CpuTarget> cpuTargets();

/// What every processor of the architecture runs: for host programs, and for folding constants.
const CpuTarget &baselineCpu(const Architecture &architecture = kAmd64);

/// The best that this machine runs.
const CpuTarget &nativeCpu();

} // namespace tfaot
