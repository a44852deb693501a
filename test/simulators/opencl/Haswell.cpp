#include "test/simulators/opencl/Haswell.h"

#include "test/simulators/common/Settings.h"
#include "test/simulators/common/Violation.h"

#include <cstdlib>
#include <dlfcn.h>

namespace tfaot::simulator::opencl {
namespace {

constexpr const char *pocl = "libpocl.so.2";
/// Far slower, but it alone runs SPIR of 32 bits.
constexpr const char *oclgrind = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";

constexpr GpuDriver gpuDrivers[] = {
    {"haswell", "Intel Gen OCL Driver", "OpenCL 1.2 beignet 1.3", pocl},
    {.setting = "haswell-1.1",
     .platform = "Intel Gen OCL Driver",
     .version = "OpenCL 1.2 beignet 1.1.2",
     .backingLibrary = oclgrind,
     .runsSpir = true},
    {.setting = "haswell-boastful",
     .platform = "Boastful",
     .version = "OpenCL 1.2 made up",
     .backingLibrary = pocl,
     .claimsSpirV = true,
     .kernelGroupSize = 64},
    {.setting = "haswell-pocl7",
     .platform = "Portable Computing Language",
     .version = "OpenCL 3.0 PoCL 7.1",
     .backingLibrary = pocl,
     .rematerializes = true},
    // The drivers of an RX 580. The device's name and limits stay the Haswell's.
    {.setting = "polaris-orca",
     .platform = "AMD Accelerated Parallel Processing",
     .version = "OpenCL 1.2 AMD-APP (3180.7)",
     .backingLibrary = pocl,
     .failsOnSpir = true},
    {.setting = "polaris-rocm",
     .platform = "AMD Accelerated Parallel Processing",
     .version = "OpenCL 2.1 AMD-APP (3590.0)",
     .backingLibrary = pocl,
     .variable = "ROC_ENABLE_PRE_VEGA",
     .value = "1"},
    {.setting = "polaris-rusticl",
     .platform = "rusticl",
     .version = "OpenCL 3.0 ",
     .backingLibrary = pocl,
     .variable = "RUSTICL_ENABLE",
     .value = "radeonsi"},
};

Backing openBacking(const char *name) {
  void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  if (!library)
    violation("%s; run tools/setup", dlerror());
  auto find =
      reinterpret_cast<void *(*)(const char *)>(dlsym(library, "clGetExtensionFunctionAddress"));
  auto listPlatforms = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(find("clIcdGetPlatformIDsKHR"));
  auto require = [&](cl_int status) {
    if (status != CL_SUCCESS)
      violation("%s does not start (status %d)", name, status);
  };

  cl_platform_id platform = nullptr;
  require(listPlatforms(1, &platform, nullptr));
  Backing real{.api = *reinterpret_cast<const cl_icd_dispatch **>(platform)};
  require(real.api->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &real.device, nullptr));
  cl_int status = CL_SUCCESS;
  real.context = real.api->clCreateContext(nullptr, 1, &real.device, nullptr, nullptr, &status);
  require(status);
  real.queue = real.api->clCreateCommandQueue(real.context, real.device, 0, &status);
  require(status);
  return real;
}

} // namespace

bool holdsValue(const char *variable, std::string_view value) {
  const char *found = std::getenv(variable);
  return found && found == value;
}

const GpuDriver &playedDriver() {
  std::vector<std::string> chips = simulatedChips("haswell");
  if (chips.empty())
    chips = simulatedChips("polaris");
  if (chips.empty())
    return gpuDrivers[0];
  for (const GpuDriver &driver : gpuDrivers)
    if (chips[0] == driver.setting)
      return driver;
  violation("TFAOT_SIMULATE names the unknown driver '%s'", chips[0].c_str());
}

const Backing &backing() {
  static const Backing real = openBacking(playedDriver().backingLibrary);
  return real;
}

} // namespace tfaot::simulator::opencl
