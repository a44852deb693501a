#include "runtime/device/hsa/Api.h"

namespace tfaot::runtime::hsa {

constexpr KnownStatus knownStatuses[] = {
    {41, "a kernel failed on an illegal address"},
    {42, "a kernel failed on an illegal instruction"},
    {memoryFault, "a kernel failed on a page fault"},
    {0x1003, "the device is out of memory", TFAOT_ERROR_OUT_OF_MEMORY},
    {outOfResources, "the device is out of memory or other resources", TFAOT_ERROR_OUT_OF_MEMORY},
    {0x100D, "ROCr rejects it for this chip; check HSA_OVERRIDE_GFX_VERSION"},
    {invalidCodeObject, "ROCr rejects it, as one too old for this chip would; update ROCm"},
    {hardwareException, "a kernel failed"},
};

bool Api::load(Error &error) {
  // AMD's packages leave their folder off the system's search path.
  os::Path chosen = os::environmentVariable("ROCM_PATH");
  const char *prefixes[] = {chosen.data(), "/opt/rocm"};
  return open("libhsa-runtime64.so.1",
              "install ROCr (libhsa-runtime64) or set ROCM_PATH, or reach the card with "
              "--device=vulkan",
              error, prefixes) TFAOT_HSA_FUNCTIONS(TFAOT_AND_BIND_FUNCTION);
}

bool check(Status status, const char *action, Error &error) {
  return checkStatus("ROCr", knownStatuses, status, action, error);
}

} // namespace tfaot::runtime::hsa
