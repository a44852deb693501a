// The machine's NVIDIA cards.

#pragma once

#include "runtime/device/cuda/Api.h"
#include "runtime/os/Array.h"

namespace tfaot::runtime::cuda {

struct DeviceInfo {
  static constexpr bool isCpu = false;

  DeviceId id = 0;
  Text<256> description;
  /// The number in its target's name: 86 for compute capability 8.6.
  int32_t capability = 0;
  int32_t maxGroups = 0;
  int32_t multiprocessors = 0;
  /// Not 0 if the card drives a display, and so is reset when it is busy for long.
  int32_t hasWatchdog = 0;
  /// The newest CUDA that the driver supports: 11040 for 11.4.
  int32_t driverVersion = 0;
};

/// As in 11.4.
Text<16> formatVersion(int32_t cudaVersion);

/// Lists the cards in the driver's order, which is fastest first. Fails if there is none.
bool discoverDevices(const Api &api, Array<DeviceInfo> &devices, Error &error);

} // namespace tfaot::runtime::cuda
