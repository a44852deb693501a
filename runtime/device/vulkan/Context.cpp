#include "runtime/device/vulkan/Context.h"

namespace tfaot::runtime::vulkan {

Context::~Context() {
  if (!device)
    return;
  vkDestroyQueryPool(device, timestamps, nullptr);
  vkDestroyCommandPool(device, commandPool, nullptr);
  vkDestroyDevice(device, nullptr);
}

bool Context::open(bool needsFloat64) {
  uint32_t family = info.queueFamily.value_or(0);
  const float priority = 0.5;
  const VkDeviceQueueCreateInfo queues{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                       .queueFamilyIndex = family,
                                       .queueCount = 1,
                                       .pQueuePriorities = &priority};
  const char *extension = VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME;
  const VkPhysicalDeviceFeatures features{.shaderFloat64 = needsFloat64};
  const VkDeviceCreateInfo description{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                       .queueCreateInfoCount = 1,
                                       .pQueueCreateInfos = &queues,
                                       .enabledExtensionCount = info.preservedFloatBits ? 1U : 0U,
                                       .ppEnabledExtensionNames = &extension,
                                       .pEnabledFeatures = &features};
  VkDevice made = VK_NULL_HANDLE;
  if (!check(vkCreateDevice(info.id, &description, nullptr, &made), "open the device"))
    return false;
  device = made;
  vkGetDeviceQueue(device, family, 0, &queue);
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .queueFamilyIndex = family};
  return create(vkCreateCommandPool, pool, commandPool, "open the device");
}

} // namespace tfaot::runtime::vulkan
