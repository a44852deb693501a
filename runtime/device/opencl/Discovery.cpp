#include "runtime/device/opencl/Discovery.h"

#include <cstring>
#include <functional>

namespace tfaot::runtime::opencl {
namespace {

/// Asks a device one thing after another, and remembers whether it answered them all.
class Questioner {
public:
  Questioner(const Api &api, DeviceId id) : api(api), id(id) {}

  template <typename T>
  T ask(Query query) {
    T answer{};
    hasAnswered &= api.clGetDeviceInfo(id, query, sizeof(answer), &answer, nullptr) == success;
    return answer;
  }

  template <typename T>
  Array<T> askArray(Query query) {
    Array<T> answer;
    hasAnswered &= queryArray(answer, std::bind_front(api.clGetDeviceInfo, id, query));
    return answer;
  }

  bool hasAnswered = true;

private:
  const Api &api;
  DeviceId id;
};

const char *textOf(const Array<char> &answer) { return answer.empty() ? "" : answer.data(); }

const char *findProblem(Questioner &device) {
  if (!device.ask<uint32_t>(Query::DeviceIsAvailable))
    return "its driver says that it is not available";
  if (!device.ask<uint32_t>(Query::DeviceHasCompiler))
    return "its driver has no compiler for OpenCL C";
  if (!device.ask<uint32_t>(Query::DeviceIsLittleEndian))
    return "it is big-endian, and the weights are not";
  return device.hasAnswered ? nullptr : "its driver does not say what it can do";
}

DeviceInfo describeDevice(const Api &api, Platform platform, DeviceId id) {
  Questioner device(api, id);
  DeviceInfo info{.platform = platform, .id = id};
  info.description.append("%s", textOf(device.askArray<char>(Query::DeviceName)));
  if (Array<char> name;
      queryArray(name, std::bind_front(api.clGetPlatformInfo, platform, Query::PlatformName)))
    info.description.append(", on %s", name.data());

  info.isCpu = device.ask<uint64_t>(Query::DeviceType) & cpuDeviceType;
  info.hasFloat64 = strstr(textOf(device.askArray<char>(Query::DeviceExtensions)), "cl_khr_fp64");
  info.canRoundDivision =
      device.ask<uint64_t>(Query::DeviceFloatConfig) & correctlyRoundedDivideSqrt;
  info.addressBits = device.ask<uint32_t>(Query::DeviceAddressBits);
  if (Array<size_t> sizes = device.askArray<size_t>(Query::DeviceMaxItemSizes); !sizes.empty())
    info.maxGroupSize = std::min(sizes[0], device.ask<size_t>(Query::DeviceMaxGroupSize));
  info.localBytes = device.ask<uint64_t>(Query::DeviceLocalBytes);
  info.globalBytes = device.ask<uint64_t>(Query::DeviceGlobalBytes);
  info.maxAllocation = device.ask<uint64_t>(Query::DeviceMaxAllocation);
  info.problem = findProblem(device);
  return info;
}

/// Finding nothing is normal, and is reported as a failure, beside which the count means nothing.
template <typename Id, typename Ask>
Array<Id> listIds(Ask ask) {
  Array<Id> ids;
  uint32_t count = 0;
  if (ask(0, nullptr, &count) != success || count == 0 || !ids.resize(count) ||
      ask(count, ids.data(), nullptr) != success)
    ids.clear();
  return ids;
}

} // namespace

bool discoverDevices(Api &api, Array<DeviceInfo> &devices, Error &error) {
  Array<Platform> platforms = listIds<Platform>(api.clGetPlatformIDs);
  // Many programs bring the loader along, which is no driver by itself.
  api.isInstalled = !platforms.empty();
  for (Platform platform : platforms)
    for (DeviceId id :
         listIds<DeviceId>(std::bind_front(api.clGetDeviceIDs, platform, allDeviceTypes))) {
      if (!devices.push(describeDevice(api, platform, id)))
        return error.outOfMemory();
      if (DeviceInfo *last = devices.end() - 1; !last->isCpu)
        std::rotate(std::ranges::find(devices.begin(), last, true, &DeviceInfo::isCpu), last,
                    devices.end());
    }
  return !devices.empty() ||
         error.fail("the OpenCL loader found no device on %zu platforms; install your GPU's OpenCL "
                    "driver, and check that you may open the GPU",
                    platforms.size());
}

} // namespace tfaot::runtime::opencl
