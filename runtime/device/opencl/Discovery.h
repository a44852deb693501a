// The machine's OpenCL devices, and what they can do.

#pragma once

#include "runtime/device/opencl/Api.h"
#include "runtime/os/Array.h"

namespace tfaot::runtime::opencl {

struct DeviceInfo {
  Platform platform = nullptr;
  DeviceId id = nullptr;
  Text<256> description;
  /// Every version that the driver gives, which tells it from its updates.
  Text<512> driver;
  /// Why it can run no program at all, or null.
  const char *problem = nullptr;
  bool isCpu = false;
  bool hasFloat64 = false;
  bool canRoundDivision = false;
  bool takesSpir = false;
  /// Null unless it takes SPIR-V.
  CreateWithIl createWithIl = nullptr;
  /// Beignet crashes on bitcode that it cannot parse, and its later builds find no kernel in SPIR.
  /// AMD's own driver claims SPIR, and cannot build it.
  bool mishandlesBinaries = false;
  /// Oclgrind reports the host's width, but interprets either.
  bool takesEitherWidth = false;
  /// Early Rusticl gives every kernel a limit of 32 work-items, yet runs the device's largest
  /// groups.
  bool understatesKernelLimit = false;
  /// PoCL 7 can get a value wrong when it computes it again after a barrier.
  bool rematerializesWrongly = false;
  uint32_t addressBits = 0;
  uint32_t computeUnits = 0;
  size_t maxParameterBytes = 0;
  /// In one dimension.
  size_t maxGroupSize = 0;
  uint64_t localBytes = 0;
  uint64_t globalBytes = 0;
  uint64_t maxAllocation = 0;
};

/// Lists the devices of every platform, CPUs last. Fails if there is none.
bool discoverDevices(Api &api, Array<DeviceInfo> &devices, Error &error);

/// Reads the answer to a query whose length is not known, and ends it with a zero. `ask` takes the
/// last three arguments of a clGet...Info call.
template <typename T, typename Ask>
bool queryArray(Array<T> &answer, Ask ask) {
  size_t bytes = 0;
  if (ask(0, nullptr, &bytes) != success || !answer.resize(bytes / sizeof(T) + 1))
    return false;
  std::ranges::fill(answer, T());
  return ask(bytes, answer.data(), nullptr) == success;
}

} // namespace tfaot::runtime::opencl
