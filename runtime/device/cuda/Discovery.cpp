#include "runtime/device/cuda/Discovery.h"

namespace tfaot::runtime::cuda {

static bool describeDevice(const Api &api, int32_t ordinal, DeviceInfo &info, Error &error) {
  auto answers = [&](Status status) { return check(status, "describe a device", error); };
  auto ask = [&](Attribute attribute, int32_t &answer) {
    return answers(api.cuDeviceGetAttribute(&answer, attribute, info.id));
  };
  char name[128] = {};
  int32_t major = 0;
  int32_t minor = 0;
  if (!answers(api.cuDriverGetVersion(&info.driverVersion)) ||
      !answers(api.cuDeviceGet(&info.id, ordinal)) ||
      !answers(api.cuDeviceGetName(name, sizeof(name) - 1, info.id)) ||
      !ask(Attribute::CapabilityMajor, major) || !ask(Attribute::CapabilityMinor, minor) ||
      !ask(Attribute::MaxGridX, info.maxGroups) ||
      !ask(Attribute::Multiprocessors, info.multiprocessors) ||
      !ask(Attribute::HasWatchdog, info.hasWatchdog))
    return false;
  info.capability = 10 * major + minor;
  info.description.assign("%s, sm_%d, on CUDA %s", name, info.capability,
                          formatVersion(info.driverVersion).data());
  return true;
}

Text<16> formatVersion(int32_t cudaVersion) {
  Text<16> text;
  text.assign("%d.%d", cudaVersion / 1000, cudaVersion % 1000 / 10);
  return text;
}

bool discoverDevices(const Api &api, Array<DeviceInfo> &devices, Error &error) {
  int32_t count = 0;
  if (!check(api.cuInit(0), "start", error) ||
      !check(api.cuDeviceGetCount(&count), "count its devices", error))
    return false;
  if (count <= 0)
    return error.fail(TFAOT_ERROR_DEVICE,
                      "CUDA found no device; check nvidia-smi and CUDA_VISIBLE_DEVICES");
  if (!devices.resize(count))
    return error.outOfMemory();
  for (int32_t ordinal = 0; ordinal < count; ++ordinal)
    if (!describeDevice(api, ordinal, devices[ordinal], error))
      return false;
  return true;
}

} // namespace tfaot::runtime::cuda
