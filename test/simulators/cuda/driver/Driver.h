// The state behind the driver API.

#pragma once

#include "test/simulators/common/Log.h"
#include "test/simulators/common/Violation.h"
#include "test/simulators/cuda/ptx/Module.h"

#include <chrono>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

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

using Work = std::function<CUresult()>;

struct Node {
  Work launch;
  size_t dependencyCount;
  std::vector<const Node *> dependents;
};

struct Graph {
  std::list<Node> nodes;
};

struct Event {
  using Clock = std::chrono::steady_clock;
  /// Null until it is recorded, and then empty until the stream has come that far.
  std::shared_ptr<std::optional<Clock::time_point>> time;
};

/// A handle is its object's address. One that names no live object is a violation, since a driver
/// would mostly just follow it.
template <typename T>
std::list<T>::iterator findLive(std::list<T> &objects, const void *handle) {
  // The newest is the likeliest.
  for (auto object = objects.end(); object != objects.begin();)
    if (&*--object == handle)
      return object;
  violation("the handle %p names no live object of its type", handle);
}

/// A device, and its primary context, which is the only kind here.
struct Device {
  /// Runs all that was queued. Nothing runs earlier, so a caller that does not wait sees nothing.
  CUresult synchronize();

  /// 86 for sm_86.
  unsigned chip = 0;
  unsigned retainCount = 0;
  /// Once a launch has failed, every later call returns its error.
  CUresult stickyError = CUDA_SUCCESS;
  std::vector<Work> queue;
  std::vector<std::unique_ptr<ptx::Module>> modules;
  /// The size of the block at each address.
  std::map<uint64_t, uint64_t> blocks;
  uint64_t usedMemory = 0;
  std::set<uint64_t> pinnedBlocks;
  std::list<Graph> graphs;
  /// The launches of each, in the order in which they run.
  std::list<std::vector<Work>> executables;
  std::list<Event> events;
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
