// An OpenCL device: a buffer is a memory object, and commands go through one in-order queue.

#include "runtime/device/gpu/GpuDevice.h"
#include "runtime/device/gpu/GpuDriver.h"
#include "runtime/device/gpu/Grid.h"
#include "runtime/device/gpu/Pacer.h"
#include "runtime/device/opencl/Choice.h"
#include "runtime/device/opencl/Kernels.h"
#include "runtime/device/opencl/Timers.h"
#include "runtime/os/Drivers.h"

#include <cinttypes>

namespace tfaot::runtime::opencl {
namespace {

/// On Haswell's 20 units, a batch is then half a second at a sixtieth of their peak. On a large
/// card it is still a millisecond, which hides the flush.
constexpr uint64_t batchWorkPerUnit = uint64_t{1} << 26;
constexpr uint64_t minGroupsPerUnit = 4;
/// This holds however small the launches, so that the device starts while the host is still
/// queueing.
constexpr uint64_t maxLaunchesInBatch = 64;

Pacer pacerFor(const DeviceInfo &info) {
  uint64_t units = std::max(info.computeUnits, 1U);
  return info.isCpu ? Pacer()
                    : Pacer(batchWorkPerUnit * units, minGroupsPerUnit * units, maxLaunchesInBatch);
}

class OpenClDevice final : public GpuDevice {
public:
  OpenClDevice(const manifest::Manifest &manifest, const Api &api, const DeviceInfo &info,
               Error &error)
      : GpuDevice(manifest, error), api(api), info(info),
        kernels(manifest, this->api, this->info, error), pacer(pacerFor(info)), timers(this->api) {}

  ~OpenClDevice() override {
    if (queue)
      api.clFinish(queue);
    timers.drop();
    stop();
    kernels.unload();
    if (queue)
      api.clReleaseCommandQueue(queue);
    if (context)
      api.clReleaseContext(context);
  }

  bool open() {
    if (info.rematerializesWrongly)
      os::setDriverDefault("POCL_PREGION_VALUE_REMAT", "0");
    const intptr_t platform[] = {contextPlatform, reinterpret_cast<intptr_t>(info.platform), 0};
    Status status = success;
    context = api.clCreateContext(platform, 1, &info.id, nullptr, nullptr, &status);
    if (!check(status, "create a context", error))
      return false;
    queue = api.clCreateCommandQueue(context, info.id, 0, &status);
    if (!check(status, "create a queue", error) || !kernels.load(context, properties.warning))
      return false;
    int64_t addressLimit = maxIndex(std::min(info.addressBits, 64U));
    return start(kernels.getBinary(),
                 {.bufferBytes = std::min<uint64_t>(info.maxAllocation, addressLimit),
                  .workItems = addressLimit});
  }

  /// Drivers overcommit memory, and fail only at its first use. So this keeps
  /// its own count, and writes to the buffer.
  tfaot_buffer *allocate(size_t bytes) override {
    bytes = std::max(bytes, sizeof(zeroWord));
    if (bytes > info.globalBytes - allocatedBytes) {
      error.fail(TFAOT_ERROR_OUT_OF_MEMORY,
                 "the device has %" PRIu64 " bytes of memory, too few for %zu more beside the "
                 "%" PRIu64 " in use; use smaller inputs or another device",
                 info.globalBytes, bytes, allocatedBytes);
      return nullptr;
    }
    Status status = success;
    Memory buffer = api.clCreateBuffer(context, readWriteMemory, bytes, nullptr, &status);
    if (!check(status, "allocate a buffer", error))
      return nullptr;
    allocatedBytes += bytes;
    if (copyIn(buffer, &zeroWord, sizeof(zeroWord)))
      return buffer;
    release(buffer);
    return nullptr;
  }

  void release(tfaot_buffer *buffer) override {
    size_t bytes = 0;
    if (api.clGetMemObjectInfo(buffer, Query::MemoryBytes, sizeof(bytes), &bytes, nullptr) ==
        success)
      allocatedBytes -= bytes;
    api.clReleaseMemObject(buffer);
  }

  bool copyIn(tfaot_buffer *to, const void *from, size_t bytes) override {
    return bytes == 0 || write(to, from, bytes, blocking);
  }

  bool copyOut(void *to, tfaot_buffer *from, size_t offset, size_t bytes) override {
    return bytes == 0 || read(to, from, offset, bytes, blocking);
  }

  /// Some drivers have no clock, and give 0 for every time. A trial command detects that.
  bool startTimers() override {
    Status status = success;
    Queue profiling = api.clCreateCommandQueue(context, info.id, profilingQueue, &status);
    if (status != success)
      return true;
    api.clReleaseCommandQueue(std::exchange(queue, profiling));
    Memory probe = allocate(sizeof(zeroWord));
    if (!probe)
      return false;
    Event event = nullptr;
    if (api.clEnqueueWriteBuffer(queue, probe, blocking, 0, sizeof(zeroWord), &zeroWord, 0, nullptr,
                                 &event) == success) {
      hasClock = api.clFinish(queue) == success && timers.read(event, Query::CommandEnd) != 0;
      api.clReleaseEvent(event);
    }
    release(probe);
    return true;
  }

private:
  bool dispatch(size_t kernel, const Array<Argument> &arguments, Grid grid,
                int64_t *nanoseconds) override {
    if (nanoseconds && !hasClock)
      return dispatchAlone(kernel, arguments, grid, *nanoseconds);
    for (uint32_t index = 0; index < arguments.size(); ++index) {
      auto [value, bytes] = arguments[index];
      if (!check(api.clSetKernelArg(kernels[kernel], index, bytes, value), "pass an argument",
                 error))
        return false;
    }
    size_t step = pacer.groupsInPiece(grid);
    for (size_t first = 0; first < grid.groups; first += step)
      if (!enqueue(kernels[kernel], grid, first, std::min(step, grid.groups - first), nanoseconds))
        return false;
    return true;
  }

  /// Times a kernel by the host's clock.
  bool dispatchAlone(size_t kernel, const Array<Argument> &arguments, Grid grid,
                     int64_t &nanoseconds) {
    if (!finish())
      return false;
    int64_t start = os::now();
    bool hasRun = dispatch(kernel, arguments, grid, nullptr) && finish();
    nanoseconds += os::now() - start;
    return hasRun;
  }

  bool enqueue(Kernel kernel, Grid grid, size_t firstGroup, size_t groups, int64_t *nanoseconds) {
    if (pacer.startsBatch(grid, groups) && !check(api.clFlush(queue), "start the kernels", error))
      return false;
    size_t offset = firstGroup * grid.groupSize;
    size_t items = groups * grid.groupSize;
    hasLaunched = true;
    Event event = nullptr;
    Status status =
        api.clEnqueueNDRangeKernel(queue, kernel, 1, offset ? &offset : nullptr, &items,
                                   &grid.groupSize, 0, nullptr, nanoseconds ? &event : nullptr);
    return check(status, "launch a kernel", error) &&
           (!nanoseconds || timers.add(event, *nanoseconds) || error.outOfMemory());
  }

  void *allocateStaging(size_t bytes) override { return os::allocate(bytes); }

  void releaseStaging(void *block) override {
    api.clFinish(queue);
    os::release(block);
  }

  bool upload(tfaot_buffer *to, const void *piece, size_t bytes) override {
    return write(to, piece, bytes, nonBlocking);
  }

  bool download(void *piece, tfaot_buffer *from, size_t offset, size_t bytes) override {
    return read(piece, from, offset, bytes, nonBlocking);
  }

  bool write(Memory to, const void *from, size_t bytes, uint32_t mode) {
    return check(api.clEnqueueWriteBuffer(queue, to, mode, 0, bytes, from, 0, nullptr, nullptr),
                 "copy to the device", error);
  }

  bool read(void *to, Memory from, size_t offset, size_t bytes, uint32_t mode) {
    return check(api.clEnqueueReadBuffer(queue, from, mode, offset, bytes, to, 0, nullptr, nullptr),
                 "copy from the device", error);
  }

  bool finish() override {
    pacer.endBatch();
    if (!check(api.clFinish(queue), "run the kernels", error))
      return false;
    timers.collect();
    if (hasLaunched)
      kernels.saveToCache();
    return true;
  }

  Api api;
  DeviceInfo info;
  Context context = nullptr;
  Queue queue = nullptr;
  Kernels kernels;
  Pacer pacer;
  Timers timers;
  bool hasClock = false;
  bool hasLaunched = false;
  uint64_t allocatedBytes = 0;
};

using OpenClDriver = GpuDriver<Api, DeviceInfo, OpenClDevice, tfaot_opencl_driver>;

} // namespace
} // namespace tfaot::runtime::opencl

const tfaot::runtime::Driver tfaot::runtime::tfaot_opencl_driver = {
    "opencl", opencl::OpenClDriver::find, opencl::OpenClDriver::open};
