// A target description is plain data. Schedules are chosen from it, and nothing tests its name.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace tfaot {

/// The last step, which turns scheduled code into what a driver loads.
enum class GpuLowering : uint8_t { Amdgpu, Nvptx, OpenClC, Spir, SpirV, Vulkan };

/// The instruction that adds the products of four bytes to a word.
enum class GpuDot : uint8_t {
  None,
  /// NVIDIA's, for any signs.
  Dp4a,
  /// AMD's `v_dot4_i32_i8`, for signed bytes.
  Sdot4,
  /// AMD's `v_dot4_i32_iu8`, for any signs.
  Sudot4,
};

struct GpuTarget {
  llvm::StringRef name;
  /// Empty, or "minimal" for a target's second description, which fits every device.
  llvm::StringRef variant;
  llvm::StringRef products;
  /// A list of targets that are carried too, for machines whose driver cannot load this one.
  llvm::StringRef fallbacks;

  GpuLowering lowering;
  /// The maximum number of work-items in a group: a power of two, and at least 64.
  int64_t groupSize;
  /// Work-items that run in step. A smaller group leaves lanes idle.
  int64_t waveSize;
  /// The shared memory that one group may use.
  int64_t sharedBytes;
  /// The 32-bit registers that a work-item may use while a few waves still fit in a compute unit.
  int64_t registers;
  /// How many a well-known product has. A launch with fewer groups leaves some idle.
  int64_t computeUnits;
  /// The width of offsets and indices.
  unsigned indexBits = 32;
  GpuDot dot = GpuDot::None;
  /// Whether its division and square root are IEEE 754's, or its driver can be asked for that.
  bool roundsDivision = true;
  /// The most buffers that a kernel's tensors may be bound in, or 0 for any number.
  int64_t windows = 0;
};

/// Best first among the descriptions of one name.
llvm::ArrayRef<GpuTarget> gpuTargets();

} // namespace tfaot
