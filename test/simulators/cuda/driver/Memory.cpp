// Allocation and copies. Those that involve the host wait; the others join the queue.

#include "test/simulators/common/DeviceMemory.h"
#include "test/simulators/common/Settings.h"
#include "test/simulators/cuda/driver/Driver.h"

#include <algorithm>

using namespace tfaot::simulator;
using namespace tfaot::simulator::cuda;

static CUresult afterQueue(const char *name, const std::function<void(Device &)> &work) {
  return inContext(name, [&](Device &device) {
    if (device.synchronize() == CUDA_SUCCESS)
      work(device);
    return device.stickyError;
  });
}

static CUresult enqueue(const char *name, const std::function<void()> &work) {
  return inContext(name, [&](Device &device) {
    device.queue.emplace_back([name, work] {
      Site site(name);
      work();
      return CUDA_SUCCESS;
    });
    return CUDA_SUCCESS;
  });
}

CUresult cuMemGetInfo(size_t *free, size_t *total) {
  return inContext(__func__, [&](Device &device) {
    *free = totalMemory - device.usedMemory;
    *total = totalMemory;
    return CUDA_SUCCESS;
  });
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize) {
  return inContext(__func__, [&](Device &device) {
    if (bytesize == 0)
      return CUDA_ERROR_INVALID_VALUE;
    bool fits = !playing(Fault::OutOfMemory) && bytesize <= totalMemory - device.usedMemory;
    Block *block = fits ? DeviceMemory::get().allocate(bytesize) : nullptr;
    if (!block)
      return CUDA_ERROR_OUT_OF_MEMORY;
    device.blocks[block->address] = bytesize;
    device.usedMemory += bytesize;
    *dptr = block->address;
    return CUDA_SUCCESS;
  });
}

CUresult cuMemFree(CUdeviceptr dptr) {
  return afterQueue(__func__, [&](Device &device) {
    auto block = device.blocks.extract(dptr);
    if (!block)
      violation("free of %#llx, which is not the start of a live block of this context", dptr);
    device.usedMemory -= block.mapped();
    DeviceMemory::get().free(dptr);
  });
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t byteCount) {
  return afterQueue(__func__, [&](Device &) {
    if (byteCount)
      std::memcpy(DeviceMemory::get().write(dstDevice, byteCount), srcHost, byteCount);
  });
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t byteCount) {
  return afterQueue(__func__, [&](Device &) {
    if (byteCount)
      std::memcpy(dstHost, DeviceMemory::get().read(srcDevice, byteCount), byteCount);
  });
}

CUresult cuMemcpyDtoD(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t byteCount) {
  return enqueue(__func__, [=] {
    if (byteCount)
      DeviceMemory::get().copy(dstDevice, srcDevice, byteCount);
  });
}

template <typename T>
static CUresult fill(const char *name, CUdeviceptr address, T value, size_t count) {
  return enqueue(name, [=] {
    if (count == 0)
      return;
    uint8_t *bytes = DeviceMemory::get().write(address, count * sizeof(T), sizeof(T));
    std::fill_n(reinterpret_cast<T *>(bytes), count, value);
  });
}

CUresult cuMemsetD8(CUdeviceptr dstDevice, unsigned char uc, size_t n) {
  return fill(__func__, dstDevice, uc, n);
}

CUresult cuMemsetD32(CUdeviceptr dstDevice, unsigned ui, size_t n) {
  return fill(__func__, dstDevice, ui, n);
}
