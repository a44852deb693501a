// Allocation and copies. Those that involve the host wait, unless they are asynchronous. The others
// join the queue.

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
  logEvent("upload %zu", byteCount);
  return afterQueue(__func__, [&](Device &) {
    if (byteCount)
      std::memcpy(DeviceMemory::get().write(dstDevice, byteCount), srcHost, byteCount);
  });
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t byteCount) {
  logEvent("download %zu", byteCount);
  return afterQueue(__func__, [&](Device &) {
    if (byteCount)
      std::memcpy(dstHost, DeviceMemory::get().read(srcDevice, byteCount), byteCount);
  });
}

CUresult cuMemAllocHost(void **pp, size_t bytesize) {
  return inContext(__func__, [&](Device &device) {
    if (bytesize == 0)
      return CUDA_ERROR_INVALID_VALUE;
    Block *block = playing(Fault::NoPinnedMemory)
                       ? nullptr
                       : DeviceMemory::get().allocate(bytesize, Placement::Host);
    if (!block)
      return CUDA_ERROR_OUT_OF_MEMORY;
    block->allowed = true;
    // The host's writes cannot be tracked, but at least it cannot count on zeros.
    *pp = std::memset(block->bytes, 0xff, bytesize);
    device.pinnedBlocks.insert(block->address);
    return CUDA_SUCCESS;
  });
}

/// Nothing says that it waits, so it does not.
CUresult cuMemFreeHost(void *p) {
  return inContext(__func__, [&](Device &device) {
    if (!device.pinnedBlocks.erase(reinterpret_cast<uint64_t>(p)))
      violation("free of %p, which is not the start of a pinned block of this context", p);
    DeviceMemory::get().free(reinterpret_cast<uint64_t>(p));
    return CUDA_SUCCESS;
  });
}

/// With memory that is not pinned, a driver may wait after all.
static uint64_t pinnedAddress(const char *name, const void *host, CUstream stream) {
  Site site(name);
  if (stream)
    violation("only the default stream is simulated");
  auto address = reinterpret_cast<uint64_t>(host);
  const Block *block = DeviceMemory::get().find(address);
  if (!block || block->placement != Placement::Host)
    violation("%p is not in pinned memory", host);
  return address;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t byteCount,
                           CUstream hStream) {
  uint64_t from = pinnedAddress(__func__, srcHost, hStream);
  const uint8_t *source = DeviceMemory::get().read(from, byteCount);
  logEvent("upload %zu", byteCount);
  return enqueue(__func__, [=, bytes = std::vector(source, source + byteCount)] {
    if (!std::equal(bytes.begin(), bytes.end(), DeviceMemory::get().read(from, byteCount)))
      violation("the source changed before the copy was made");
    std::ranges::copy(bytes, DeviceMemory::get().write(dstDevice, byteCount));
  });
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t byteCount,
                           CUstream hStream) {
  uint64_t to = pinnedAddress(__func__, dstHost, hStream);
  logEvent("download %zu", byteCount);
  return enqueue(__func__, [=] {
    const DeviceMemory &memory = DeviceMemory::get();
    std::memcpy(memory.write(to, byteCount), memory.read(srcDevice, byteCount), byteCount);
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
