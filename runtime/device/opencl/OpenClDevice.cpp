// An OpenCL device: a buffer is a memory object, and commands go through one in-order queue.

#include "runtime/device/gpu/GpuDevice.h"
#include "runtime/device/gpu/GpuDriver.h"
#include "runtime/device/gpu/Grid.h"
#include "runtime/device/opencl/Choice.h"
#include "runtime/device/opencl/Kernels.h"
#include "runtime/device/opencl/Pacer.h"

#include <cinttypes>

namespace tfaot::runtime::opencl {
namespace {

class OpenClDevice final : public GpuDevice {
public:
  OpenClDevice(const manifest::Manifest &manifest, const Api &api, const DeviceInfo &info,
               Error &error)
      : GpuDevice(manifest, error), api(api), info(info),
        kernels(manifest, this->api, this->info, error), pacer(info) {}

  ~OpenClDevice() override {
    if (queue)
      api.clFinish(queue);
    stop();
    kernels.unload();
    if (queue)
      api.clReleaseCommandQueue(queue);
    if (context)
      api.clReleaseContext(context);
  }

  bool open() {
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

  /// Drivers promise memory that they do not have, and find out at its first use. So this keeps
  /// its own count, and writes to the buffer.
  tfaot_buffer *allocate(size_t bytes) override {
    bytes = std::max(bytes, sizeof(zeroWord));
    if (bytes > info.globalBytes - allocatedBytes) {
      error.fail("the device has %" PRIu64 " bytes of memory, too few for %zu more beside the "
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
    return bytes == 0 ||
           check(api.clEnqueueWriteBuffer(queue, to, blocking, 0, bytes, from, 0, nullptr, nullptr),
                 "copy to the device", error);
  }

  bool copyOut(void *to, tfaot_buffer *from, size_t offset, size_t bytes) override {
    return bytes == 0 || check(api.clEnqueueReadBuffer(queue, from, blocking, offset, bytes, to, 0,
                                                       nullptr, nullptr),
                               "copy from the device", error);
  }

private:
  bool dispatch(size_t kernel, const Array<Argument> &arguments, Grid grid) override {
    for (uint32_t index = 0; index < arguments.size(); ++index) {
      auto [value, bytes] = arguments[index];
      if (!check(api.clSetKernelArg(kernels[kernel], index, bytes, value), "pass an argument",
                 error))
        return false;
    }
    size_t step = pacer.groupsInPiece(grid);
    for (size_t first = 0; first < grid.groups; first += step)
      if (!enqueue(kernels[kernel], grid, first, std::min(step, grid.groups - first)))
        return false;
    return true;
  }

  bool enqueue(Kernel kernel, Grid grid, size_t firstGroup, size_t groups) {
    if (pacer.startsBatch(grid, groups) && !check(api.clFlush(queue), "start the kernels", error))
      return false;
    size_t offset = firstGroup * grid.groupSize;
    size_t items = groups * grid.groupSize;
    return check(api.clEnqueueNDRangeKernel(queue, kernel, 1, offset ? &offset : nullptr, &items,
                                            &grid.groupSize, 0, nullptr, nullptr),
                 "launch a kernel", error);
  }

  bool finish() override {
    pacer.endBatch();
    if (!check(api.clFinish(queue), "run the kernels", error))
      return false;
    kernels.saveToCache();
    return true;
  }

  Api api;
  DeviceInfo info;
  Context context = nullptr;
  Queue queue = nullptr;
  Kernels kernels;
  Pacer pacer;
  uint64_t allocatedBytes = 0;
};

using OpenClDriver = GpuDriver<Api, DeviceInfo, OpenClDevice, tfaot_opencl_driver>;

} // namespace
} // namespace tfaot::runtime::opencl

const tfaot::runtime::Driver tfaot::runtime::tfaot_opencl_driver = {
    "opencl", opencl::OpenClDriver::find, opencl::OpenClDriver::open};
