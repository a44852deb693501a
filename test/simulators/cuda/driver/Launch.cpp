// A launch is checked, and its arguments are copied, when it is made. It runs at the next wait.

#include "test/simulators/cuda/driver/Launch.h"

#include "test/simulators/common/Settings.h"
#include "test/simulators/cuda/ptx/Warp.h"

using namespace tfaot::simulator;
using namespace tfaot::simulator::cuda;

static const ptx::Kernel *findKernel(const Device &device, CUfunction handle) {
  for (const auto &module : device.modules)
    for (auto &[name, kernel] : module->kernels)
      if (handle == reinterpret_cast<CUfunction>(&kernel))
        return &kernel;
  return nullptr;
}

static void checkLimit(const char *what, uint64_t value, uint64_t low, uint64_t high) {
  if (value < low || value > high)
    violation("launch past the limits: %s is %lu, outside %lu to %lu", what, value, low, high);
}

static void checkLimits(const ptx::Launch &launch, uint64_t dynamicSharedBytes) {
  const ptx::Kernel &kernel = *launch.kernel;
  for (size_t axis = 0; axis < 3; ++axis) {
    checkLimit("an extent of the grid", launch.grid[axis], 1, maxGrid[axis]);
    checkLimit("an extent of the block", launch.block[axis], 1, maxBlock[axis]);
    if (uint32_t required = kernel.requiredBlock[axis])
      checkLimit("an extent under .reqntid", launch.block[axis], required, required);
  }
  checkLimit("the number of threads", ptx::volume(launch.block), 1, maxThreadsPerBlock);
  if (uint64_t most = ptx::volume(kernel.maxBlock))
    checkLimit("the number of threads under .maxntid", ptx::volume(launch.block), 1, most);
  checkLimit("the size of shared memory", kernel.sharedBytes + dynamicSharedBytes, 0,
             maxSharedBytes);
  checkLimit("the size of the parameters", kernel.parameterBytes, 0, maxParameterBytes);
}

static std::vector<uint8_t> copyArguments(const ptx::Kernel &kernel, void **arguments) {
  std::vector<uint8_t> bytes(kernel.parameterBytes);
  for (auto [offset, size] : kernel.parameters) {
    if (!arguments || !*arguments)
      violation("the argument at offset %lu is missing", offset);
    std::memcpy(&bytes[offset], *arguments++, size);
  }
  return bytes;
}

std::optional<Work> cuda::prepareLaunch(const Device &device,
                                        const CUDA_KERNEL_NODE_PARAMS_v1 &call,
                                        const char *caller) {
  const ptx::Kernel *kernel = findKernel(device, call.func);
  if (!kernel)
    return std::nullopt;
  Site site([&] { return "kernel " + kernel->name + ", " + caller; });
  if (call.extra)
    violation("arguments in `extra` are not simulated");
  ptx::Launch launch = {kernel,
                        {call.gridDimX, call.gridDimY, call.gridDimZ},
                        {call.blockDimX, call.blockDimY, call.blockDimZ},
                        copyArguments(*kernel, call.kernelParams)};
  checkLimits(launch, call.sharedMemBytes);
  return [&device, function = call.func, launch = std::move(launch)] {
    if (!findKernel(device, function))
      violation("a graph's kernel runs after its module was unloaded");
    if (playing(Fault::FailedLaunch))
      return CUDA_ERROR_LAUNCH_FAILED;
    ptx::execute(launch);
    return CUDA_SUCCESS;
  };
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra) {
  return inContext(__func__, [&](Device &device) {
    std::optional<Work> launch =
        prepareLaunch(device,
                      {f, gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ,
                       sharedMemBytes, kernelParams, extra},
                      "cuLaunchKernel");
    if (!launch || hStream)
      return CUDA_ERROR_INVALID_HANDLE;
    logEvent("launch %s", findKernel(device, f)->name.c_str());
    device.queue.push_back(std::move(*launch));
    return CUDA_SUCCESS;
  });
}
