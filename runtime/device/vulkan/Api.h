// The functions of Vulkan 1.0 that tfaot calls, found at run time.

#pragma once

#include "runtime/device/gpu/Library.h"
#include "runtime/os/Array.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

namespace tfaot::runtime::vulkan {

// clang-format off
#define TFAOT_VULKAN_FUNCTIONS(X)                                                                  \
  X(vkEnumeratePhysicalDevices) X(vkEnumerateDeviceExtensionProperties)                            \
  X(vkGetPhysicalDeviceProperties) X(vkGetPhysicalDeviceFeatures)                                  \
  X(vkGetPhysicalDeviceMemoryProperties) X(vkGetPhysicalDeviceQueueFamilyProperties)               \
  X(vkCreateDevice) X(vkDestroyDevice) X(vkGetDeviceQueue) X(vkQueueSubmit) X(vkQueueWaitIdle)     \
  X(vkCreateBuffer) X(vkDestroyBuffer) X(vkGetBufferMemoryRequirements) X(vkBindBufferMemory)      \
  X(vkAllocateMemory) X(vkFreeMemory) X(vkMapMemory)                                               \
  X(vkCreateShaderModule) X(vkDestroyShaderModule) X(vkCreateComputePipelines)                     \
  X(vkDestroyPipeline) X(vkCreatePipelineLayout) X(vkDestroyPipelineLayout)                        \
  X(vkCreatePipelineCache) X(vkDestroyPipelineCache) X(vkGetPipelineCacheData)                     \
  X(vkCreateDescriptorSetLayout) X(vkDestroyDescriptorSetLayout) X(vkCreateDescriptorPool)         \
  X(vkDestroyDescriptorPool) X(vkAllocateDescriptorSets) X(vkUpdateDescriptorSets)                 \
  X(vkCreateCommandPool) X(vkDestroyCommandPool) X(vkAllocateCommandBuffers)                       \
  X(vkFreeCommandBuffers) X(vkBeginCommandBuffer) X(vkEndCommandBuffer)                            \
  X(vkCmdBindPipeline) X(vkCmdBindDescriptorSets) X(vkCmdPushConstants) X(vkCmdDispatch)           \
  X(vkCmdCopyBuffer) X(vkCmdPipelineBarrier) X(vkCmdResetQueryPool) X(vkCmdWriteTimestamp)         \
  X(vkCreateQueryPool) X(vkDestroyQueryPool) X(vkGetQueryPoolResults)
// clang-format on

#define TFAOT_DECLARE_VULKAN_FUNCTION(name) PFN_##name name = nullptr;

struct Api : Library {
  bool load(Error &error);

  /// All sessions share it, and it lasts as long as the process.
  VkInstance instance = VK_NULL_HANDLE;
  TFAOT_VULKAN_FUNCTIONS(TFAOT_DECLARE_VULKAN_FUNCTION)
  /// Null if the loader lacks its extension.
  TFAOT_DECLARE_VULKAN_FUNCTION(vkGetPhysicalDeviceProperties2KHR)
};

/// Fails unless `result` is success. `action` completes "Vulkan could not".
bool check(VkResult result, const char *action, Error &error);

/// Calls a function that first counts a list and then fills it. The list is empty if that fails.
template <typename T, typename Ask>
Array<T> listOf(Ask ask) {
  Array<T> list;
  uint32_t count = 0;
  ask(&count, static_cast<T *>(nullptr));
  if (count > 0 && list.resize(count)) {
    std::ranges::fill(list, T());
    ask(&count, list.data());
    list.truncate(list.begin() + count);
  }
  return list;
}

bool hasExtension(const Array<VkExtensionProperties> &extensions, const char *name);

} // namespace tfaot::runtime::vulkan
