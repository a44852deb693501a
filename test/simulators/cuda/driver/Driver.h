// The state behind the driver API.

#pragma once

#include "test/simulators/common/Violation.h"
#include "test/simulators/cuda/ptx/Module.h"

#include <functional>
#include <memory>
#include <mutex>

// What this declares is exported.
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

namespace tfaot::simulator::cuda {

/// The same on every chip from sm_30 on.
constexpr ptx::Extents maxGrid = {0x7fffffff, 65535, 65535}, maxBlock = {1024, 1024, 64};
constexpr uint64_t maxThreadsPerBlock = 1024, maxSharedBytes = 48 << 10, maxParameterBytes = 4096;
/// A common card's.
constexpr uint64_t totalMemory = uint64_t{8} << 30;

/// A device, and its primary context, which is the only kind here.
struct Device {
  /// Runs all that was queued. Nothing runs earlier, so a caller that does not wait sees nothing.
  CUresult synchronize();

  /// 86 for sm_86.
  unsigned chip = 0;
  unsigned retainCount = 0;
  /// Once a launch has failed, every later call returns its error.
  CUresult stickyError = CUDA_SUCCESS;
  std::vector<std::function<CUresult()>> queue;
  std::vector<std::unique_ptr<ptx::Module>> modules;
  /// The size of the block at each address.
  std::map<uint64_t, uint64_t> blocks;
  uint64_t usedMemory = 0;
};

struct Release {
  /// As `cuDriverGetVersion` and `ptx::Header` give them.
  unsigned version, newestPtx;
};

struct Driver {
  static Driver &get();
  /// The release of the driver that is played.
  static Release release();

  /// Empty until `cuInit` succeeds.
  std::vector<Device> devices;
  std::mutex mutex;
};

/// The calling thread's contexts, with the current one last.
std::vector<Device *> &contextStack();

/// Runs the body of the API function `name` on a device.
CUresult onDevice(const char *name, CUdevice ordinal,
                  const std::function<CUresult(Device &)> &body);
/// The same in the current context, unless there is none or it has failed.
CUresult inContext(const char *name, const std::function<CUresult(Device &)> &body);

} // namespace tfaot::simulator::cuda
