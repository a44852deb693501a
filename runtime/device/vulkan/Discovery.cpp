#include "runtime/device/vulkan/Discovery.h"

#include "runtime/abi/Shader.h"
#include "runtime/device/gpu/Binaries.h"

#include <functional>

namespace tfaot::runtime::vulkan {
namespace {

uint32_t findPreservedFloatBits(const Api &api, const DeviceInfo &device) {
  auto extensions = listOf<VkExtensionProperties>(
      std::bind_front(api.vkEnumerateDeviceExtensionProperties, device.id, nullptr));
  if (!api.vkGetPhysicalDeviceProperties2KHR ||
      !hasExtension(extensions, VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME))
    return 0;
  VkPhysicalDeviceFloatControlsProperties controls{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
  VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                  .pNext = &controls};
  api.vkGetPhysicalDeviceProperties2KHR(device.id, &all);
  if (!controls.shaderSignedZeroInfNanPreserveFloat32)
    return 0;
  return controls.shaderSignedZeroInfNanPreserveFloat64 ? 64 : 32;
}

DeviceInfo describeDevice(const Api &api, VkPhysicalDevice id) {
  DeviceInfo device{.id = id};
  api.vkGetPhysicalDeviceProperties(id, &device.properties);
  uint32_t version = device.properties.apiVersion;
  device.description.assign("%s, on Vulkan %u.%u", device.properties.deviceName,
                            VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version));
  device.isCpu = device.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  VkPhysicalDeviceFeatures features{};
  api.vkGetPhysicalDeviceFeatures(id, &features);
  device.hasFloat64 = features.shaderFloat64;
  device.preservedFloatBits = findPreservedFloatBits(api, device);

  auto families = listOf<VkQueueFamilyProperties>(
      std::bind_front(api.vkGetPhysicalDeviceQueueFamilyProperties, id));
  auto *computes = std::ranges::find_if(families, [](const VkQueueFamilyProperties &family) {
    return family.queueFlags & VK_QUEUE_COMPUTE_BIT;
  });
  if (computes != families.end()) {
    device.queueFamily = computes - families.begin();
    device.timestampBits = computes->timestampValidBits;
  }
  return device;
}

bool fits(const manifest::Plan &plan, const manifest::GpuBinary &binary, const DeviceInfo &device,
          Error &error) {
  auto allows = [&](uint32_t limit, uint32_t wanted, const char *what) {
    return wanted <= limit ||
           error.fail(TFAOT_ERROR_DEVICE, "the kernels need %u %s, but this device allows %u",
                      wanted, what, limit);
  };
  const VkPhysicalDeviceLimits &limits = device.properties.limits;
  uint32_t maxItems =
      std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]);
  uint32_t maxBindings =
      std::min({limits.maxPerStageDescriptorStorageBuffers, limits.maxDescriptorSetStorageBuffers,
                limits.maxPerStageResources});
  for (uint32_t index = 0; index < plan.kernels()->size(); ++index)
    if (!allows(maxItems, binary.launches()->Get(index)->group_size(), "work-items in a group") ||
        !allows(maxBindings, countBindings(*plan.kernels()->Get(index), binary), "buffers"))
      return false;
  return allows(limits.maxComputeSharedMemorySize, binary.local_bytes(), "bytes of shared memory");
}

} // namespace

bool discoverDevices(Api &api, Array<DeviceInfo> &devices, Error &error) {
  auto ids =
      listOf<VkPhysicalDevice>(std::bind_front(api.vkEnumeratePhysicalDevices, api.instance));
  if (ids.empty()) {
    // Distributions install the drivers of every vendor.
    api.isInstalled = false;
    return error.fail(TFAOT_ERROR_DEVICE, "Vulkan found no device; check vulkaninfo");
  }
  auto rank = [](const DeviceInfo &device) { return device.isDiscrete() ? 0 : 1 + device.isCpu; };
  for (VkPhysicalDevice id : ids) {
    if (!devices.push(describeDevice(api, id)))
      return error.outOfMemory();
    for (DeviceInfo *last = devices.end() - 1;
         last != devices.begin() && rank(*last) < rank(last[-1]); --last)
      std::swap(*last, last[-1]);
  }
  return true;
}

const manifest::GpuBinary *chooseBinary(const manifest::Manifest &manifest,
                                        const DeviceInfo &device, Error &error) {
  for (const manifest::GpuBinary *binary : *manifest.gpu_binaries()) {
    if (binary->format() != manifest::BinaryFormat::Shaders)
      continue;
    if (!device.queueFamily)
      error.fail(TFAOT_ERROR_DEVICE, "it has no queue that computes");
    else if (binary->needs_float64() && !device.hasFloat64)
      error.fail(TFAOT_ERROR_DEVICE, "the model computes in float64, which this device lacks");
    else if (fits(planOf(manifest, *binary), *binary, device, error))
      return binary;
  }
  return nullptr;
}

uint32_t countBindings(const manifest::Kernel &kernel, const manifest::GpuBinary &binary) {
  return 1 + (shader::usesWindows(kernel.tensors(), binary.windows()) ? binary.windows()
                                                                      : kernel.tensors());
}

} // namespace tfaot::runtime::vulkan
