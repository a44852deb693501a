#include "runtime/device/cuda/Api.h"

namespace tfaot::runtime::cuda {

constexpr KnownStatus knownStatuses[] = {
    {outOfMemory, "the device is out of memory", TFAOT_ERROR_OUT_OF_MEMORY},
    {34, "this libcuda.so.1 is the toolkit's stub; take its folder out of LD_LIBRARY_PATH"},
    {35, "the driver is too old; update it"},
    {46, "another process has the device to itself"},
    {100, "there is no device; check nvidia-smi and CUDA_VISIBLE_DEVICES"},
    {200, "the driver rejects it"},
    {209, "the driver finds nothing in it for this card"},
    {218, "the driver's compiler rejects it"},
    {221, "the driver's PTX compiler, libnvidia-ptxjitcompiler, is not installed"},
    {222, "the driver is too old for this PTX; update it, or add an older sm target to --targets"},
    {223, "compiling PTX is turned off; unset CUDA_DISABLE_PTX_JIT"},
    {700, "a kernel failed on an illegal address"},
    {701, "a kernel needs more registers than the device has"},
    {702, "a kernel ran past the display's watchdog; use smaller inputs"},
    {719, "a kernel failed"},
    {803, "the driver's library and kernel module differ in version; reboot"},
};

bool Api::load(Error &error) {
  // Plain libcuda.so may be the toolkit's stub.
  if (!open(TFAOT_LIBRARY_NAME("libcuda.so.1", "nvcuda.dll"), "install NVIDIA's driver", error))
    return false;
  hasGraphs = isInstalled TFAOT_CUDA_GRAPH_FUNCTIONS(TFAOT_AND_BIND_IF_PRESENT);
  return isInstalled TFAOT_CUDA_FUNCTIONS(TFAOT_AND_BIND_FUNCTION);
}

bool check(Status status, const char *action, Error &error) {
  return checkStatus("CUDA", knownStatuses, status, action, error);
}

} // namespace tfaot::runtime::cuda
