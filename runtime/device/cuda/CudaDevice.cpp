// An NVIDIA card: a buffer is a device address, and commands go through the default stream.
// Launches are held back until some other command comes, so that they can go as one graph.

#include "runtime/device/cuda/Compatibility.h"
#include "runtime/device/cuda/Replayer.h"
#include "runtime/device/cuda/Timers.h"
#include "runtime/device/gpu/GpuDriver.h"
#include "runtime/device/gpu/Pacer.h"

namespace tfaot::runtime::cuda {
namespace {

using manifest::GpuBinary;

/// The first errors of the PTX compiler say enough.
constexpr size_t logBytes = 400;
/// The device may idle while launches are held back, and the host takes under a millisecond over
/// this many.
constexpr size_t maxHeldBack = 4096;

/// A batch is then a quarter of a second at a fiftieth of the oldest card's peak.
Pacer pacerFor(const DeviceInfo &info) {
  uint64_t units = std::max(info.multiprocessors, 1);
  return info.hasWatchdog ? Pacer(units << 29, 4 * units) : Pacer();
}

class CudaDevice final : public GpuDevice {
public:
  CudaDevice(const manifest::Manifest &manifest, const Api &api, const DeviceInfo &info,
             Error &error)
      : GpuDevice(manifest, error), api(api), info(info), replayer(this->api), timers(this->api),
        pacer(pacerFor(info)) {}

  ~CudaDevice() override {
    stop();
    if (context)
      call([&] {
        replayer.destroyGraphs();
        timers.destroyEvents();
        return success;
      });
    unload();
    if (context)
      api.cuDevicePrimaryCtxRelease(info.id);
  }

  bool open() {
    Context primary = nullptr;
    if (!check(api.cuDevicePrimaryCtxRetain(&primary, info.id), "create a context", error))
      return false;
    context = primary;
    properties.memory = reinterpret_cast<uintptr_t>(context);
    const GpuBinary *binary = loadBest();
    return binary && start(*binary, {.groups = info.maxGroups});
  }

  tfaot_buffer *allocate(size_t bytes) override {
    Memory buffer = nullptr;
    Status status = call(api.cuMemAlloc_v2, &buffer, inWholeCells(bytes));
    return check(status, "allocate a buffer", error) ? buffer : nullptr;
  }

  void release(tfaot_buffer *buffer) override {
    unreported = callInOrder(api.cuCtxSynchronize);
    call(api.cuMemFree_v2, buffer);
  }

  bool copyIn(tfaot_buffer *to, const void *from, size_t bytes) override {
    return bytes == 0 ||
           check(callInOrder(api.cuMemcpyHtoD_v2, to, from, bytes), "copy to the device", error);
  }

  bool copyOut(void *to, tfaot_buffer *from, size_t offset, size_t bytes) override {
    uintptr_t address = reinterpret_cast<uintptr_t>(from) + offset;
    return bytes == 0 || check(callInOrder(api.cuMemcpyDtoH_v2, to, address, bytes),
                               "copy from the device", error);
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

  /// The same, but it first submits the deferred launches.
  template <typename Entry, typename... Arguments>
  Status callInOrder(Entry entry, Arguments... arguments) {
    return call([&] {
      Status status = submit();
      return status == success ? entry(arguments...) : status;
    });
  }

  Status submit() {
    if (unreported == success)
      return replayer.submit(heldBack);
    heldBack.clear();
    return std::exchange(unreported, success);
  }

  bool dispatch(size_t kernel, const Array<Argument> &arguments, Grid grid,
                int64_t *nanoseconds) override {
    size_t step = pacer.groupsInPiece(grid);
    for (size_t first = 0; first < grid.groups; first += step) {
      Grid piece{std::min(step, grid.groups - first), grid.groupSize};
      // Under Windows, only a wait surely ends a batch.
      if (pacer.startsBatch(grid, piece.groups) && !synchronize())
        return false;
      if (!heldBack.append(functions[kernel], arguments, piece, first))
        return error.outOfMemory();
      if (!submitIfDue(nanoseconds))
        return false;
    }
    return true;
  }

  bool submitIfDue(int64_t *nanoseconds) {
    if (!nanoseconds && heldBack.size() < maxHeldBack)
      return true;
    Status status =
        call([&] { return nanoseconds ? timers.submit(heldBack, *nanoseconds) : submit(); });
    return check(status, "launch a kernel", error);
  }

  void *allocateStaging(size_t bytes) override {
    void *block = nullptr;
    return call(api.cuMemAllocHost_v2, &block, bytes) == success ? block : nullptr;
  }

  void releaseStaging(void *block) override {
    call(api.cuCtxSynchronize);
    call(api.cuMemFreeHost, block);
  }

  // These two may report the failure of an earlier launch.
  bool upload(tfaot_buffer *to, const void *piece, size_t bytes) override {
    return runs(callInOrder(api.cuMemcpyHtoDAsync_v2, to, piece, bytes, defaultStream));
  }

  bool download(void *piece, tfaot_buffer *from, size_t offset, size_t bytes) override {
    uintptr_t address = reinterpret_cast<uintptr_t>(from) + offset;
    return runs(callInOrder(api.cuMemcpyDtoHAsync_v2, piece, address, bytes, defaultStream));
  }

  bool finish() override {
    pacer.endBatch();
    return synchronize();
  }

  bool synchronize() {
    return runs(callInOrder([&] {
      Status status = api.cuCtxSynchronize();
      return status == success ? timers.collect() : status;
    }));
  }

  bool runs(Status status) { return check(status, "run the kernels", error); }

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
    const auto &kernels = *planOf(manifest, binary).kernels();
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
  Sequence heldBack;
  Replayer replayer;
  Timers timers;
  Pacer pacer;
  /// A deferred error, from a call that returns none. The next command reports it.
  Status unreported = success;
};

using CudaDriver = GpuDriver<Api, DeviceInfo, CudaDevice, tfaot_cuda_driver>;

} // namespace
} // namespace tfaot::runtime::cuda

const tfaot::runtime::Driver tfaot::runtime::tfaot_cuda_driver = {"cuda", cuda::CudaDriver::find,
                                                                  cuda::CudaDriver::open};
