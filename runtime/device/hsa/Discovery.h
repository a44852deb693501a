// The machine's AMD cards, and their memory.

#pragma once

#include "runtime/device/hsa/Api.h"
#include "runtime/os/Array.h"

namespace tfaot::runtime::hsa {

struct DeviceInfo {
  static constexpr bool isCpu = false;

  Agent agent{};
  Text<256> description;
  /// As in gfx803.
  char chip[nameBytes + 1] = {};
  uint32_t profile = 0;
  uint32_t minQueueSize = 0;
  uint32_t maxQueueSize = 0;
  /// The card's own memory, which the host must not touch. It may have none.
  MemoryPool devicePool{};
  /// Host memory that is fit for kernel arguments.
  MemoryPool hostPool{};
  /// The processor that owns it.
  Agent hostAgent{};
};

/// Starts ROCr, which is never shut down, and lists its GPUs. Fails if there is none.
bool discoverDevices(const Api &api, Array<DeviceInfo> &devices, Error &error);

} // namespace tfaot::runtime::hsa
