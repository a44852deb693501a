// An open device: its queue, and what all of its objects are made with.

#pragma once

#include "runtime/device/vulkan/Discovery.h"

namespace tfaot::runtime::vulkan {

struct Context : Api {
  Context(const Api &api, const DeviceInfo &info, Error &error)
      : Api(api), info(info), error(error) {}
  Context(const Context &) = delete;
  ~Context();

  bool open(bool needsFloat64);
  bool check(VkResult result, const char *action) const {
    return vulkan::check(result, action, error);
  }

  /// Calls a vkCreate function. `object` stays null if that fails.
  template <typename Function, typename Info, typename Object>
  bool create(Function function, const Info &description, Object &object,
              const char *action) const {
    Object made = VK_NULL_HANDLE;
    if (!check(function(device, &description, nullptr, &made), action))
      return false;
    object = made;
    return true;
  }

  DeviceInfo info;
  Error &error;
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  VkCommandPool commandPool = VK_NULL_HANDLE;
  /// Null, or two timestamps that are taken around each submission.
  VkQueryPool timestamps = VK_NULL_HANDLE;
};

} // namespace tfaot::runtime::vulkan
