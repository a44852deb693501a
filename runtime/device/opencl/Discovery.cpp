#include "runtime/device/opencl/Discovery.h"

#include "runtime/support/Scanner.h"

#include <cstring>
#include <functional>

namespace tfaot::runtime::opencl {
namespace {

template <typename Ask>
Array<char> queryText(Ask ask) {
  Array<char> answer;
  if (!queryArray(answer, ask))
    answer.clear();
  return answer;
}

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

  /// For what a driver need not know. Without an answer the text is empty.
  Array<char> askIfKnown(Query query) const {
    return queryText(std::bind_front(api.clGetDeviceInfo, id, query));
  }

  bool hasAnswered = true;

private:
  const Api &api;
  DeviceId id;
};

const char *textOf(const Array<char> &answer) { return answer.empty() ? "" : answer.data(); }

bool listsWord(const Array<char> &list, std::string_view word) {
  for (Scanner words(textOf(list)); !words.atEnd();)
    if (words.takeField(' ') == word)
      return true;
  return false;
}

using Version = std::pair<int64_t, int64_t>;

/// Reads "OpenCL 1.2 and anything".
Version parseVersion(const Array<char> &text) {
  Scanner scanner(textOf(text));
  scanner.take("OpenCL ");
  int64_t major = scanner.takeNumber().value_or(0);
  scanner.take(".");
  return {major, scanner.takeNumber().value_or(0)};
}

/// PoCL 3 has the extension, and lists no version.
bool takesSpir(const Questioner &device, const Array<char> &extensions) {
  if (!listsWord(extensions, "cl_khr_spir"))
    return false;
  Array<char> versions = device.askIfKnown(Query::DeviceSpirVersions);
  return !*textOf(versions) || listsWord(versions, "1.2");
}

/// Some drivers list only their latest SPIR-V, but all of them read 1.0.
CreateWithIl findCreateWithIl(const Api &api, Platform platform, Version version,
                              const Questioner &device, const Array<char> &extensions) {
  bool isCore = version >= Version(2, 1) && api.clCreateProgramWithIL;
  bool isExtension = version >= Version(1, 2) && api.clGetExtensionFunctionAddressForPlatform &&
                     listsWord(extensions, "cl_khr_il_program");
  if (!(isCore || isExtension) ||
      !strstr(textOf(device.askIfKnown(Query::DeviceIlVersions)), "SPIR-V"))
    return nullptr;
  if (isCore)
    return api.clCreateProgramWithIL;
  return reinterpret_cast<CreateWithIl>(
      api.clGetExtensionFunctionAddressForPlatform(platform, "clCreateProgramWithILKHR"));
}

void describeDriver(const Api &api, Questioner &device, DeviceInfo &info) {
  auto askPlatform = [&](Query query) {
    return queryText(std::bind_front(api.clGetPlatformInfo, info.platform, query));
  };
  Array<char> name = askPlatform(Query::PlatformName);
  Array<char> platformVersion = askPlatform(Query::PlatformVersion);
  Array<char> deviceVersion = device.askArray<char>(Query::DeviceVersion);
  if (!name.empty())
    info.description.append(", on %s", name.data());
  info.driver.assign("%s; %s; %s", textOf(device.askArray<char>(Query::DriverVersion)),
                     textOf(deviceVersion), textOf(platformVersion));
  info.mishandlesBinaries =
      strstr(info.driver.data(), "beignet") || strstr(info.driver.data(), "AMD-APP");
  info.rematerializesWrongly = strstr(info.driver.data(), "PoCL 7.");
  info.takesEitherWidth = listsWord(name, "Oclgrind");
  info.understatesKernelLimit = listsWord(name, "rusticl");

  Array<char> extensions = device.askArray<char>(Query::DeviceExtensions);
  Version version = std::min(parseVersion(platformVersion), parseVersion(deviceVersion));
  info.hasFloat64 = listsWord(extensions, "cl_khr_fp64");
  info.takesSpir = takesSpir(device, extensions);
  info.createWithIl = findCreateWithIl(api, info.platform, version, device, extensions);
}

const char *findProblem(Questioner &device, const DeviceInfo &info) {
  // The tests keep their loops short, and want Rusticl's compiler.
  if (std::string_view(info.description.data()).starts_with("llvmpipe") &&
      os::environmentVariable("TFAOT_TEST_LLVMPIPE").empty())
    return "llvmpipe ends loops after 65,535 iterations, which gives wrong results; use "
           "--device=cpu, or PoCL";
  if (!device.ask<uint32_t>(Query::DeviceIsAvailable))
    return "its driver says that it is not available";
  if (!device.ask<uint32_t>(Query::DeviceHasCompiler))
    return "its driver has no compiler";
  if (!device.ask<uint32_t>(Query::DeviceIsLittleEndian))
    return "it is big-endian, and the weights are not";
  return device.hasAnswered ? nullptr : "its driver does not say what it can do";
}

DeviceInfo describeDevice(const Api &api, Platform platform, DeviceId id) {
  Questioner device(api, id);
  DeviceInfo info{.platform = platform, .id = id};
  info.description.append("%s", textOf(device.askArray<char>(Query::DeviceName)));
  describeDriver(api, device, info);

  info.isCpu = device.ask<uint64_t>(Query::DeviceType) & cpuDeviceType;
  info.canRoundDivision =
      device.ask<uint64_t>(Query::DeviceFloatConfig) & correctlyRoundedDivideSqrt;
  info.addressBits = device.ask<uint32_t>(Query::DeviceAddressBits);
  info.computeUnits = device.ask<uint32_t>(Query::DeviceComputeUnits);
  info.maxParameterBytes = device.ask<size_t>(Query::DeviceMaxParameterBytes);
  if (Array<size_t> sizes = device.askArray<size_t>(Query::DeviceMaxItemSizes); !sizes.empty())
    info.maxGroupSize = std::min(sizes[0], device.ask<size_t>(Query::DeviceMaxGroupSize));
  info.localBytes = device.ask<uint64_t>(Query::DeviceLocalBytes);
  info.globalBytes = device.ask<uint64_t>(Query::DeviceGlobalBytes);
  info.maxAllocation = device.ask<uint64_t>(Query::DeviceMaxAllocation);
  info.problem = findProblem(device, info);
  return info;
}

/// OpenCL reports an empty list as an error, and then leaves the count undefined.
template <typename Id, typename Ask>
Array<Id> listIds(Ask ask) {
  Array<Id> ids;
  uint32_t count = 0;
  if (ask(0, nullptr, &count) != success || count == 0 || !ids.resize(count) ||
      ask(count, ids.data(), nullptr) != success)
    ids.clear();
  return ids;
}

/// Drivers that list a card only when a variable tells them to.
struct HidingPlatform {
  std::string_view name;
  const char *advice;
};
constexpr HidingPlatform hidingPlatforms[] = {
    {"rusticl", "for a Radeon set RUSTICL_ENABLE=radeonsi, or for Intel graphics iris"},
    {"AMD Accelerated Parallel Processing",
     "for an RX 460 to 590 set ROC_ENABLE_PRE_VEGA=1, or with ROCm 6 or later use Mesa's Rusticl"},
};

/// Names a platform that has no device, and what would give it one. Returns whether that is known.
bool describeEmpty(const Api &api, Platform platform, TextHead &text) {
  Array<char> name =
      queryText(std::bind_front(api.clGetPlatformInfo, platform, Query::PlatformName));
  text.append("%s%s lists no device", text.empty() ? "" : "; ", textOf(name));
  const auto *known = std::ranges::find(hidingPlatforms, textOf(name), &HidingPlatform::name);
  if (known == std::end(hidingPlatforms))
    return false;
  text.append(" (%s)", known->advice);
  return true;
}

} // namespace

bool discoverDevices(Api &api, Array<DeviceInfo> &devices, Error &error) {
  Array<Platform> platforms = listIds<Platform>(api.clGetPlatformIDs);
  // Many programs bring the loader along, which is no driver by itself.
  api.isInstalled = !platforms.empty();
  Text<512> empty;
  bool hasAdvice = false;
  for (Platform platform : platforms) {
    Array<DeviceId> ids =
        listIds<DeviceId>(std::bind_front(api.clGetDeviceIDs, platform, allDeviceTypes));
    if (ids.empty())
      hasAdvice |= describeEmpty(api, platform, empty);
    for (DeviceId id : ids) {
      if (!devices.push(describeDevice(api, platform, id)))
        return error.outOfMemory();
      if (DeviceInfo *last = devices.end() - 1; !last->isCpu)
        std::rotate(std::ranges::find(devices.begin(), last, true, &DeviceInfo::isCpu), last,
                    devices.end());
    }
  }
  if (devices.empty())
    return error.fail(TFAOT_ERROR_DEVICE, "%s; %scheck that you may open the GPU",
                      empty.empty() ? "the OpenCL loader found no device" : empty.data(),
                      hasAdvice ? "" : "install your GPU's OpenCL driver, and ");
  if (hasAdvice && devices[0].isCpu)
    api.hiddenCards = empty;
  return true;
}

} // namespace tfaot::runtime::opencl
