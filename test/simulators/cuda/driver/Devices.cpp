// Initialization, and what can be asked about a device.

#include "test/simulators/common/Settings.h"
#include "test/simulators/cuda/driver/Driver.h"

#include <charconv>
#include <cstdio>

using namespace tfaot::simulator;
using namespace tfaot::simulator::cuda;

static unsigned chipNumber(const std::string &name) {
  unsigned number = 0;
  const char *end = name.data() + name.size();
  if (std::from_chars(name.data() + name.find('_') + 1, end, number).ptr != end || number < 30)
    violation("TFAOT_SIMULATE names '%s', but chips are sm_30 and up", name.c_str());
  return number;
}

CUresult cuInit(unsigned flags) {
  Driver &driver = Driver::get();
  std::scoped_lock lock(driver.mutex);
  if (flags != 0)
    return CUDA_ERROR_INVALID_VALUE;
  if (driver.devices.empty() && !playing(Fault::NoDevice))
    for (const std::string &name : simulatedChips("sm_"))
      driver.devices.push_back({.chip = chipNumber(name)});
  return driver.devices.empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *driverVersion) {
  *driverVersion = Driver::release().version;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
  return onDevice(__func__, 0, [&](Device &) {
    *count = Driver::get().devices.size();
    return CUDA_SUCCESS;
  });
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  return onDevice(__func__, ordinal, [&](Device &) {
    *device = ordinal;
    return CUDA_SUCCESS;
  });
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev) {
  return onDevice(__func__, dev, [&](Device &device) {
    std::snprintf(name, len, "Simulated sm_%u", device.chip);
    return CUDA_SUCCESS;
  });
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev) {
  return onDevice(__func__, dev, [&](Device &) {
    *bytes = totalMemory;
    return CUDA_SUCCESS;
  });
}

static uint64_t valueOf(CUdevice_attribute attribute, const Device &device) {
  switch (attribute) {
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
    return device.chip / 10;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
    return device.chip % 10;
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    return maxThreadsPerBlock;
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z:
    return maxBlock[attribute - CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X];
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z:
    return maxGrid[attribute - CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X];
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
    return maxSharedBytes;
  case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
    return ptx::warpSize;
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
    return 1;
  case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT:
    return playing(Fault::Watchdog) ? 1 : 0;
  case CU_DEVICE_ATTRIBUTE_INTEGRATED:
    return 0;
  default:
    violation("attribute %d is not simulated", attribute);
  }
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev) {
  return onDevice(__func__, dev, [&](Device &device) {
    *pi = valueOf(attrib, device);
    return CUDA_SUCCESS;
  });
}
