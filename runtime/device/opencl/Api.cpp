#include "runtime/device/opencl/Api.h"

#include "runtime/device/Starting.h"
#include "runtime/os/Drivers.h"

namespace tfaot::runtime::opencl {

constexpr KnownStatus knownStatuses[] = {
    {-2, "the device is not available"},
    {-4, "the device is out of memory", TFAOT_ERROR_OUT_OF_MEMORY},
    {-5, "the device is out of memory or other resources", TFAOT_ERROR_OUT_OF_MEMORY},
    {-6, "the host is out of memory", TFAOT_ERROR_OUT_OF_MEMORY},
};

bool Api::load(Error &error) {
  if (!open(TFAOT_LIBRARY_NAME("libOpenCL.so.1", "OpenCL.dll"),
            "install an OpenCL loader and your GPU's OpenCL driver", error))
    return false;
  bindIfPresent("clGetExtensionFunctionAddressForPlatform",
                clGetExtensionFunctionAddressForPlatform);
  bindIfPresent("clCreateProgramWithIL", clCreateProgramWithIL);
  if (!(isInstalled TFAOT_OPENCL_FUNCTIONS(TFAOT_AND_BIND_FUNCTION)))
    return false;
  // Only a library shares its process with other code.
  bool isExecutable = Starting::watcher != nullptr;
  return isExecutable ||
         os::isolateOpenClDrivers(reinterpret_cast<const void *>(clGetPlatformIDs), error);
}

bool check(Status status, const char *action, Error &error) {
  return checkStatus("OpenCL", knownStatuses, status, action, error);
}

} // namespace tfaot::runtime::opencl
