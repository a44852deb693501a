// Kernel dispatches and copies, which run in order.

#pragma once

#include "runtime/device/gpu/GpuDevice.h"
#include "runtime/device/hsa/FaultWatch.h"
#include "runtime/device/hsa/Kernels.h"

#include <atomic>
#include <optional>

namespace tfaot::runtime::hsa {

/// Dispatches follow each other by their barrier bits. ROCr copies outside the queue, so a signal
/// links each copy to what comes before it and after it, and the host waits only for the last.
class Queue {
public:
  Queue(const Api &api, const DeviceInfo &device)
      : api(api), device(device), watch(api, device.agent) {}
  Queue(const Queue &) = delete;
  ~Queue();

  bool open(Error &error);
  /// It must come before any dispatch.
  Status startTimers();

  // After one of these fails, every later call fails.
  /// `drain` adds the kernel's time to `nanoseconds`, unless that is null.
  Status dispatch(const Kernel &kernel, const Array<Argument> &arguments, Grid grid,
                  int64_t *nanoseconds);
  Status copy(void *to, Agent toOwner, const void *from, Agent fromOwner, size_t bytes);
  /// Waits for every dispatch and copy.
  Status drain();

private:
  /// A signal that falls to 0 when a command ends, and so all those before it. Commands cannot
  /// share one: without PCIe atomics, a copy engine overwrites it rather than count it down.
  struct Link {
    Signal signal{};
    bool isCopy = false;
    int64_t *nanoseconds = nullptr;
  };

  void *writeArguments(const Array<Argument> &arguments, size_t blockBytes);
  /// Returns no signal after a failure.
  Signal addLink(bool isCopy, int64_t *nanoseconds = nullptr);
  const Link *getLastLink() const { return usedLinks ? &links[usedLinks - 1] : nullptr; }
  void submitHeldBack(Signal completion);
  void submit(const Packet &packet);
  void waitFor(Signal signal);
  void collectTimes();
  void note(Status status);
  Status getFailure() const;
  /// Ends each of the public calls.
  Status conclude();

  const Api &api;
  const DeviceInfo &device;
  FaultWatch watch;
  Ring *ring = nullptr;
  /// ROCr sets it from a thread of its own.
  std::atomic<Status> failure = success;

  Array<Link> links;
  size_t usedLinks = 0;
  uint64_t ticksPerSecond = 0;

  /// The newest dispatch waits here, so that it can carry a signal if no dispatch follows it.
  std::optional<Packet> heldBack;
  /// Whether the host or a copy may have written memory since the last dispatch.
  bool followsLink = true;
  /// A kernel may read its arguments until it has finished, which the read index does not tell, so
  /// their memory is used again only after draining.
  char *kernargs = nullptr;
  size_t usedKernargBytes = 0;
};

} // namespace tfaot::runtime::hsa
