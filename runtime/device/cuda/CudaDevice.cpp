// An NVIDIA card: a buffer is a device address, and commands go through the default stream.

#include "runtime/device/cuda/Compatibility.h"
#include "runtime/device/gpu/GpuDevice.h"
#include "runtime/device/gpu/GpuDriver.h"

namespace tfaot::runtime::cuda {
namespace {

using manifest::GpuBinary;

/// The first errors of the PTX compiler say enough.
constexpr size_t logBytes = 400;

class CudaDevice final : public GpuDevice {
public:
  CudaDevice(const manifest::Manifest &manifest, const Api &api, const DeviceInfo &info,
             Error &error)
      : GpuDevice(manifest, error), api(api), info(info) {}

  ~CudaDevice() override {
    stop();
    unload();
    if (context)
      api.cuDevicePrimaryCtxRelease(info.id);
  }

  bool open() {
    Context primary = nullptr;
    if (!check(api.cuDevicePrimaryCtxRetain(&primary, info.id), "create a context", error))
      return false;
    context = primary;
    const GpuBinary *binary = loadBest();
    return binary && start(*binary, {.groups = info.maxGroups});
  }

  tfaot_buffer *allocate(size_t bytes) override {
    Memory buffer = nullptr;
    Status status = call(api.cuMemAlloc_v2, &buffer, std::max(bytes, sizeof(zeroWord)));
    return check(status, "allocate a buffer", error) ? buffer : nullptr;
  }

  /// A kernel's failure ruins the context, so one that shows here shows again at the next call.
  void release(tfaot_buffer *buffer) override {
    call(api.cuCtxSynchronize);
    call(api.cuMemFree_v2, buffer);
  }

  bool copyIn(tfaot_buffer *to, const void *from, size_t bytes) override {
    return bytes == 0 ||
           check(call(api.cuMemcpyHtoD_v2, to, from, bytes), "copy to the device", error);
  }

  bool copyOut(void *to, tfaot_buffer *from, size_t offset, size_t bytes) override {
    uintptr_t address = reinterpret_cast<uintptr_t>(from) + offset;
    return bytes == 0 ||
           check(call(api.cuMemcpyDtoH_v2, to, address, bytes), "copy from the device", error);
  }

private:
  /// A session may move between threads, whose owner may use CUDA too. So the context is current
  /// only during each call.
  template <typename Entry, typename... Arguments>
  Status call(Entry entry, Arguments... arguments) const {
    if (Status status = api.cuCtxPushCurrent_v2(context); status != success)
      return status;
    Status status = entry(arguments...);
    Context popped = nullptr;
    Status popStatus = api.cuCtxPopCurrent_v2(&popped);
    return status != success ? status : popStatus;
  }

  bool dispatch(size_t kernel, const Array<Argument> &arguments, Grid grid) override {
    if (!values.resize(arguments.size()))
      return error.outOfMemory();
    std::ranges::transform(arguments, values.begin(), &Argument::value);
    Status status = call(api.cuLaunchKernel, functions[kernel], grid.groups, 1, 1, grid.groupSize,
                         1, 1, /*sharedBytes=*/0, /*stream=*/nullptr, values.data(), nullptr);
    return check(status, "launch a kernel", error);
  }

  bool finish() override { return check(call(api.cuCtxSynchronize), "run the kernels", error); }

  /// A driver may refuse a cubin for many reasons, such as a ptxas newer than itself.
  const GpuBinary *loadBest() {
    const GpuBinary *best = chooseBinary(manifest, info, error);
    if (!best || load(*best))
      return best;
    const GpuBinary *ptx = bestPtx(manifest, info);
    if (ptx == best)
      return nullptr;
    properties.warning.assign("%s; using the %s instead", error.data(), nameBinary(*ptx).data());
    unload();
    return load(*ptx) ? ptx : nullptr;
  }

  bool load(const GpuBinary &binary) {
    const auto &kernels = *manifest.gpu_plan()->kernels();
    if (!functions.resize(kernels.size()))
      return error.outOfMemory();
    Text<96> action;
    action.assign("load the %s", nameBinary(binary).data());
    if (!functions.empty() && !loadModule(binary, action.data()))
      return false;
    // A driver that loads lazily finds a bad kernel only here.
    for (uint32_t index = 0; index < kernels.size(); ++index)
      if (!check(call(api.cuModuleGetFunction, &functions[index], module,
                      kernels[index]->name()->c_str()),
                 action.data(), error))
        return false;
    return true;
  }

  bool loadModule(const GpuBinary &binary, const char *action) {
    char log[logBytes + 1] = {};
    JitOption options[] = {JitOption::ErrorLog, JitOption::ErrorLogBytes};
    uintptr_t settings[] = {reinterpret_cast<uintptr_t>(log), logBytes};
    Module loaded = nullptr;
    if (check(call(api.cuModuleLoadDataEx, &loaded, binary.code()->data(), std::size(options),
                   options, settings),
              action, error))
      module = loaded;
    else if (*log)
      error.append(": %s", log);
    return module != nullptr;
  }

  void unload() {
    if (module)
      call(api.cuModuleUnload, std::exchange(module, nullptr));
  }

  Api api;
  DeviceInfo info;
  Context context = nullptr;
  Module module = nullptr;
  Array<Function> functions;
  Array<const void *> values;
};

using CudaDriver = GpuDriver<Api, DeviceInfo, CudaDevice, tfaot_cuda_driver>;

} // namespace
} // namespace tfaot::runtime::cuda

const tfaot::runtime::Driver tfaot::runtime::tfaot_cuda_driver = {"cuda", cuda::CudaDriver::find,
                                                                  cuda::CudaDriver::open};
