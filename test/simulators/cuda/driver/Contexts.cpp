// Primary contexts. A context's handle is the address of its device.

#include "test/simulators/common/DeviceMemory.h"
#include "test/simulators/cuda/driver/Driver.h"

using namespace tfaot::simulator;
using namespace tfaot::simulator::cuda;

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev) {
  return onDevice(__func__, dev, [&](Device &device) {
    ++device.retainCount;
    *pctx = reinterpret_cast<CUcontext>(&device);
    return CUDA_SUCCESS;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
  return onDevice(__func__, dev, [&](Device &device) {
    if (device.retainCount == 0)
      return CUDA_ERROR_INVALID_CONTEXT;
    if (--device.retainCount == 0) {
      device.synchronize();
      for (auto [address, size] : device.blocks)
        DeviceMemory::get().free(address);
      for (uint64_t address : device.pinnedBlocks)
        DeviceMemory::get().free(address);
      device = {.chip = device.chip};
    }
    return CUDA_SUCCESS;
  });
}

// Drivers keep the name that it had before CUDA 11, with the same types.
#undef cuDevicePrimaryCtxRelease
extern "C" [[gnu::visibility("default")]] CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
  return cuDevicePrimaryCtxRelease_v2(dev);
}

static CUresult push(CUcontext context) {
  for (Device &device : Driver::get().devices)
    if (context == reinterpret_cast<CUcontext>(&device)) {
      contextStack().push_back(&device);
      return CUDA_SUCCESS;
    }
  return CUDA_ERROR_INVALID_CONTEXT;
}

static CUcontext current() {
  return contextStack().empty() ? nullptr : reinterpret_cast<CUcontext>(contextStack().back());
}

CUresult cuCtxPushCurrent(CUcontext ctx) {
  return onDevice(__func__, 0, [&](Device &) { return push(ctx); });
}

CUresult cuCtxPopCurrent(CUcontext *pctx) {
  return onDevice(__func__, 0, [&](Device &) {
    if (!current())
      return CUDA_ERROR_INVALID_CONTEXT;
    if (pctx)
      *pctx = current();
    contextStack().pop_back();
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxSetCurrent(CUcontext ctx) {
  return onDevice(__func__, 0, [&](Device &) {
    if (current())
      contextStack().pop_back();
    return ctx ? push(ctx) : CUDA_SUCCESS;
  });
}

CUresult cuCtxGetCurrent(CUcontext *pctx) {
  return onDevice(__func__, 0, [&](Device &) {
    *pctx = current();
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxSynchronize() { return inContext(__func__, &Device::synchronize); }
