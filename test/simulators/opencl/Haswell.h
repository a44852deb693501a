// The played GPU: its limits, the drivers that it may have, and the real one that does its work.

#pragma once

#include "test/simulators/opencl/Icd.h"

#include <string_view>

namespace tfaot::simulator::opencl {

namespace haswell {
constexpr cl_uint addressBits = 32;
constexpr cl_uint computeUnits = 20;
constexpr size_t groupSize = 512;
constexpr size_t parameterBytes = 1024;
constexpr cl_ulong localBytes = 64 << 10;
constexpr cl_ulong globalBytes = cl_ulong{2} << 30;
constexpr cl_ulong allocationBytes = 1 << 30;
} // namespace haswell

/// Whether the environment variable is set to `value`.
bool holdsValue(const char *variable, std::string_view value);

struct GpuDriver {
  /// As in TFAOT_SIMULATE.
  const char *setting;
  const char *platform;
  const char *version;
  const char *backingLibrary;
  /// If not, SPIR builds, and then has no kernels.
  bool runsSpir = false;
  /// It refuses every module all the same.
  bool claimsSpirV = false;
  size_t kernelGroupSize = haswell::groupSize;
  /// SPIR is refused when it is built.
  bool failsOnSpir = false;
  /// It miscompiles unless POCL_PREGION_VALUE_REMAT is 0.
  bool rematerializes = false;
  /// Unless the variable holds the value, the platform lists no device.
  const char *variable = nullptr;
  const char *value = nullptr;

  bool listsDevice() const { return !variable || holdsValue(variable, value); }
};

const GpuDriver &playedDriver();

/// One context and queue of the real driver serve all the played ones.
struct Backing {
  const cl_icd_dispatch *api;
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
};

const Backing &backing();

} // namespace tfaot::simulator::opencl
