// The machine's Vulkan devices, and which binary each gets.

#pragma once

#include "runtime/abi/Manifest_generated.h"
#include "runtime/device/vulkan/Api.h"

#include <optional>

namespace tfaot::runtime::vulkan {

struct DeviceInfo {
  bool isDiscrete() const { return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU; }

  VkPhysicalDevice id = VK_NULL_HANDLE;
  Text<256> description;
  VkPhysicalDeviceProperties properties{};
  /// A software device.
  bool isCpu = false;
  bool hasFloat64 = false;
  /// The widest floats for which it can promise to keep NaN, infinity and the sign of zero, or 0.
  uint32_t preservedFloatBits = 0;
  /// Of a queue that computes.
  std::optional<uint32_t> queueFamily;
  /// 0 if that queue has no clock.
  uint32_t timestampBits = 0;
};

/// Lists discrete cards first, and software devices last. Fails if there is none.
bool discoverDevices(Api &api, Array<DeviceInfo> &devices, Error &error);

/// The first binary within the device's limits. Says why if there is none.
const manifest::GpuBinary *chooseBinary(const manifest::Manifest &manifest,
                                        const DeviceInfo &device, Error &error);

/// Of a kernel, with that of its record.
uint32_t countBindings(const manifest::Kernel &kernel, const manifest::GpuBinary &binary);

} // namespace tfaot::runtime::vulkan
