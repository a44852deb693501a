// A Vulkan driver that is Mesa's lavapipe, but describes itself as a GPU. The validation layers see
// the disguise, and so enforce its limits. TFAOT_DISGUISE is a list of these:
//
//   minimal      the least that Vulkan 1.0 allows, with no optional feature or extension
//   discrete     a card whose own memory the host cannot map; otherwise it is integrated
//   lost=N       the device is lost at the Nth submission
//   calls=FILE   appends a line for each allocation, recording, barrier, dispatch and submission

#include <algorithm>
#include <cstdlib>
#include <dlfcn.h>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vulkan/vulkan_core.h>

namespace {

std::optional<std::string> setting(std::string_view name) {
  const char *list = std::getenv("TFAOT_DISGUISE");
  std::istringstream words(list ? list : "");
  for (std::string word; std::getline(words, word, ',');)
    if (word.substr(0, word.find('=')) == name)
      return word.substr(std::min(word.size(), name.size() + 1));
  return std::nullopt;
}

void note(std::string_view call) {
  if (std::optional<std::string> file = setting("calls"))
    std::ofstream(*file, std::ios::app) << call << '\n';
}

template <typename Function>
Function *inLavapipe(const char *name) {
  static void *lavapipe = dlopen("libvulkan_lvp.so", RTLD_NOW);
  return reinterpret_cast<Function *>(dlsym(lavapipe, name));
}

/// lavapipe's own, once the loader has asked for it.
template <typename Function>
Function original = nullptr;

void cutToMinimum(VkPhysicalDeviceLimits &limits) {
  limits.maxStorageBufferRange = 1 << 27;
  limits.maxPushConstantsSize = 128;
  limits.maxMemoryAllocationCount = 4096;
  limits.maxBoundDescriptorSets = 4;
  limits.maxPerStageDescriptorStorageBuffers = 4;
  limits.maxDescriptorSetStorageBuffers = 24;
  limits.maxComputeSharedMemorySize = 16384;
  std::ranges::fill(limits.maxComputeWorkGroupCount, 65535);
  limits.maxComputeWorkGroupInvocations = 128;
  std::ranges::copy(std::initializer_list<uint32_t>{128, 128, 64}, limits.maxComputeWorkGroupSize);
  limits.minStorageBufferOffsetAlignment = 256;
}

void disguise(VkPhysicalDeviceProperties &properties) {
  properties.deviceType = setting("discrete") ? VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU
                                              : VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  if (setting("minimal")) {
    properties.apiVersion = VK_API_VERSION_1_0;
    cutToMinimum(properties.limits);
  }
}

void disguise(VkPhysicalDeviceFeatures &features) {
  if (setting("minimal"))
    features = {.robustBufferAccess = VK_TRUE};
}

void disguise(VkPhysicalDeviceMemoryProperties &memory) {
  if (!setting("discrete"))
    return;
  memory.memoryTypeCount = 2;
  memory.memoryTypes[0].propertyFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  memory.memoryTypes[1] = {VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                           VK_MEMORY_PROPERTY_HOST_COHERENT_BIT};
}

void disguise(VkPhysicalDeviceProperties2 &all) { disguise(all.properties); }
void disguise(VkPhysicalDeviceFeatures2 &all) { disguise(all.features); }
void disguise(VkPhysicalDeviceMemoryProperties2 &all) { disguise(all.memoryProperties); }

template <typename Answer>
void describe(VkPhysicalDevice device, Answer *answer) {
  original<void (*)(VkPhysicalDevice, Answer *)>(device, answer);
  disguise(*answer);
}

VkResult listExtensions(VkPhysicalDevice device, const char *layer, uint32_t *count,
                        VkExtensionProperties *extensions) {
  if (!setting("minimal"))
    return original<decltype(&listExtensions)>(device, layer, count, extensions);
  *count = 0;
  return VK_SUCCESS;
}

void describeBuffer(VkDevice device, VkBuffer buffer, VkMemoryRequirements *needs) {
  original<decltype(&describeBuffer)>(device, buffer, needs);
  needs->memoryTypeBits = setting("discrete") ? 3 : 1;
}

VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *wanted,
                  const VkAllocationCallbacks *callbacks, VkDeviceMemory *memory) {
  note("allocate");
  VkMemoryAllocateInfo ofOnlyType = *wanted;
  ofOnlyType.memoryTypeIndex = 0;
  return original<decltype(&allocate)>(device, &ofOnlyType, callbacks, memory);
}

VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *submissions, VkFence fence) {
  static int submitted = 0;
  note("submit");
  if (std::optional<std::string> lost = setting("lost"); lost && ++submitted >= std::stoi(*lost))
    return VK_ERROR_DEVICE_LOST;
  return original<decltype(&submit)>(queue, count, submissions, fence);
}

VkResult createCache(VkDevice device, const VkPipelineCacheCreateInfo *info,
                     const VkAllocationCallbacks *callbacks, VkPipelineCache *cache) {
  note(info->initialDataSize > 0 ? "warm" : "cold");
  return original<decltype(&createCache)>(device, info, callbacks, cache);
}

/// No two of the functions that are replaced have the same type.
template <typename Function>
PFN_vkVoidFunction replace(PFN_vkVoidFunction own, Function replacement) {
  original<Function> = reinterpret_cast<Function>(own);
  return reinterpret_cast<PFN_vkVoidFunction>(replacement);
}

template <typename Result, typename... Arguments>
PFN_vkVoidFunction count(PFN_vkVoidFunction own, Result (* /*type*/)(Arguments...),
                         const char *word) {
  static const char *noted = word;
  return replace(
      own, +[](Arguments... arguments) {
        note(noted);
        return original<Result (*)(Arguments...)>(arguments...);
      });
}

PFN_vkVoidFunction findInDevice(VkDevice device, const char *name);

PFN_vkVoidFunction intercept(std::string_view name, PFN_vkVoidFunction own) {
  if (!own)
    return nullptr;
  if (name.ends_with("2KHR"))
    name.remove_suffix(std::string_view("KHR").size());
  auto by = [&](std::string_view wanted, auto replacement) {
    if (name == wanted)
      own = replace(own, replacement);
  };
  auto counted = [&](std::string_view wanted, auto type, const char *word) {
    if (name == wanted)
      own = count(own, type, word);
  };
  by("vkGetDeviceProcAddr", findInDevice);
  by("vkGetPhysicalDeviceProperties", describe<VkPhysicalDeviceProperties>);
  by("vkGetPhysicalDeviceProperties2", describe<VkPhysicalDeviceProperties2>);
  by("vkGetPhysicalDeviceFeatures", describe<VkPhysicalDeviceFeatures>);
  by("vkGetPhysicalDeviceFeatures2", describe<VkPhysicalDeviceFeatures2>);
  by("vkGetPhysicalDeviceMemoryProperties", describe<VkPhysicalDeviceMemoryProperties>);
  by("vkGetPhysicalDeviceMemoryProperties2", describe<VkPhysicalDeviceMemoryProperties2>);
  by("vkEnumerateDeviceExtensionProperties", listExtensions);
  by("vkGetBufferMemoryRequirements", describeBuffer);
  by("vkAllocateMemory", allocate);
  by("vkQueueSubmit", submit);
  by("vkCreatePipelineCache", createCache);
  counted("vkBeginCommandBuffer", PFN_vkBeginCommandBuffer(), "record");
  counted("vkCmdPipelineBarrier", PFN_vkCmdPipelineBarrier(), "barrier");
  counted("vkCmdDispatch", PFN_vkCmdDispatch(), "dispatch");
  counted("vkCmdCopyBuffer", PFN_vkCmdCopyBuffer(), "copy");
  return own;
}

PFN_vkVoidFunction findInDevice(VkDevice device, const char *name) {
  return intercept(name, original<decltype(&findInDevice)>(device, name));
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the loader looks for these.
extern "C" [[gnu::visibility("default")]] VkResult
vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
  return inLavapipe<VkResult(uint32_t *)>("vk_icdNegotiateLoaderICDInterfaceVersion")(version);
}

extern "C" [[gnu::visibility("default")]] PFN_vkVoidFunction
vk_icdGetInstanceProcAddr(VkInstance instance, const char *name) {
  auto *find = inLavapipe<decltype(vk_icdGetInstanceProcAddr)>("vk_icdGetInstanceProcAddr");
  return intercept(name, find(instance, name));
}
// NOLINTEND(readability-identifier-naming)
