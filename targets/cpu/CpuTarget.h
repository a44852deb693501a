// A target description is plain data. Schedules are chosen from it, and nothing tests its name.

#pragma once

#include "targets/cpu/Platform.h"
#include "targets/math/ExpandMath.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace tfaot {

/// The fastest way to add products of bytes to 32-bit lanes.
enum class DotInstruction : uint8_t {
  None,
  /// Two 16-bit numbers times two.
  Pmaddwd,
  /// Four unsigned bytes times four signed ones: x86's VNNI.
  Vpdpbusd,
  /// Four signed bytes times four: ARM's dot-product extension.
  Sdot,
};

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
  DotInstruction dot = DotInstruction::None;
  X86Integers x86Integers = X86Integers::None;
  /// The widest vector of integers.
  int64_t integerBytes = vectorBytes;
  /// The second-level cache of the smallest common processor of this kind.
  int64_t cacheBytes;
  /// Without it, even memory that is never written takes room.
  bool hasVirtualMemory = true;
  /// What the tile of a `prim.group` may touch.
  int64_t groupBytes = cacheBytes;
  /// The target that lacks only `dot`. It takes this one's place if a model has no use for that.
  llvm::StringRef withoutDot;

  /// Only tuning changes these. Winograd's algorithm must gain this factor over the direct sum,
  /// which is more accurate and has less code.
  double minWinogradGain = 1.2;
  int64_t maxTileRows = INT64_MAX, maxTileVectors = INT64_MAX;

  NativeMath nativeMath() const { return {hasRounding, hasFma, x86Integers, integerBytes}; }
};

/// Best first among those of one architecture.
llvm::ArrayRef<CpuTarget> cpuTargets();

/// What every processor of the architecture runs: for host programs, and for folding constants.
const CpuTarget &baselineCpu(const Architecture &architecture = kAmd64);

/// The best that this machine runs.
const CpuTarget &nativeCpu();

} // namespace tfaot
