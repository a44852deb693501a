#include "runtime/device/vulkan/Api.h"

#include "runtime/device/Starting.h"
#include "runtime/os/Drivers.h"
#include "runtime/os/Lock.h"

#include <cstring>
#include <functional>

namespace tfaot::runtime::vulkan {
namespace {

constexpr KnownStatus knownResults[] = {
    {VK_ERROR_OUT_OF_HOST_MEMORY, "the host is out of memory", TFAOT_ERROR_OUT_OF_MEMORY},
    {VK_ERROR_OUT_OF_DEVICE_MEMORY, "the device is out of memory", TFAOT_ERROR_OUT_OF_MEMORY},
    {VK_ERROR_DEVICE_LOST, "the device was lost, as after a reset"},
    {VK_ERROR_INCOMPATIBLE_DRIVER,
     "it has no driver; install your GPU's, such as mesa-vulkan-drivers"},
};

constinit Mutex instanceMutex;
constinit VkInstance sharedInstance = VK_NULL_HANDLE;
constinit bool hasMoreProperties = false;

VkResult createInstance(PFN_vkGetInstanceProcAddr find) {
  auto enumerate = reinterpret_cast<PFN_vkEnumerateInstanceExtensionProperties>(
      find(VK_NULL_HANDLE, "vkEnumerateInstanceExtensionProperties"));
  auto create = reinterpret_cast<PFN_vkCreateInstance>(find(VK_NULL_HANDLE, "vkCreateInstance"));
  if (!enumerate || !create)
    return VK_ERROR_INCOMPATIBLE_DRIVER;
  const char *extension = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
  hasMoreProperties =
      hasExtension(listOf<VkExtensionProperties>(std::bind_front(enumerate, nullptr)), extension);
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "tfaot",
                                      .apiVersion = VK_API_VERSION_1_0};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application,
                                  .enabledExtensionCount = hasMoreProperties ? 1U : 0U,
                                  .ppEnabledExtensionNames = &extension};
  VkInstance created = VK_NULL_HANDLE;
  VkResult result = create(&info, nullptr, &created);
  if (result == VK_SUCCESS)
    sharedInstance = created;
  return result;
}

} // namespace

bool Api::load(Error &error) {
  PFN_vkGetInstanceProcAddr find = nullptr;
  if (!open(TFAOT_LIBRARY_NAME("libvulkan.so.1", "vulkan-1.dll"),
            "install the Vulkan loader and your GPU's Vulkan driver", error) ||
      !bind("vkGetInstanceProcAddr", find, error))
    return false;
  Lock lock(instanceMutex);
  if (!sharedInstance) {
    // Only a library shares its process with other code.
    if (!Starting::watcher && !os::isolateVulkanDrivers(error))
      return false;
    VkResult result = createInstance(find);
    isInstalled = result != VK_ERROR_INCOMPATIBLE_DRIVER;
    if (!check(result, "start", error))
      return false;
  }
  instance = sharedInstance;
  auto findAs = [&]<typename Function>(const char *name, Function &function) {
    function = reinterpret_cast<Function>(find(instance, name));
    return function || error.fail(TFAOT_ERROR_DEVICE, "the Vulkan loader lacks %s", name);
  };
#define TFAOT_AND_FIND(name) &&findAs(#name, name)
  return (!hasMoreProperties ||
          findAs("vkGetPhysicalDeviceProperties2KHR", vkGetPhysicalDeviceProperties2KHR))
      TFAOT_VULKAN_FUNCTIONS(TFAOT_AND_FIND);
}

bool check(VkResult result, const char *action, Error &error) {
  return checkStatus("Vulkan", knownResults, result, action, error);
}

bool hasExtension(const Array<VkExtensionProperties> &extensions, const char *name) {
  return std::ranges::any_of(extensions, [&](const VkExtensionProperties &extension) {
    return strcmp(extension.extensionName, name) == 0;
  });
}

} // namespace tfaot::runtime::vulkan
