// A queue of kernel dispatches, which run in order.

#pragma once

#include "runtime/device/gpu/GpuDevice.h"
#include "runtime/device/hsa/Kernels.h"

#include <atomic>
#include <optional>

namespace tfaot::runtime::hsa {

class Queue {
public:
  Queue(const Api &api, const DeviceInfo &device) : api(api), device(device) {}
  Queue(const Queue &) = delete;
  ~Queue();

  bool open(size_t maxArgumentBytes, Error &error);

  // Once either of these has failed, both always do.
  Status dispatch(const Kernel &kernel, const Array<Argument> &arguments, Grid grid);
  /// Waits for every dispatch.
  Status drain();

private:
  void *writeArguments(const Array<Argument> &arguments);
  Status submit(const Packet &packet);
  Status getFailure() const;

  const Api &api;
  const DeviceInfo &device;
  Ring *ring = nullptr;
  Signal drained{};
  /// ROCr sets it from a thread of its own.
  std::atomic<Status> failure = success;

  /// The newest dispatch waits here, so that it can carry the signal if it turns out to be the
  /// last.
  std::optional<Packet> heldBack;
  /// A block for each slot of the ring. A kernel may read its block until it has finished, which
  /// the read index does not tell, so blocks are used again only after draining.
  char *kernargs = nullptr;
  size_t kernargStride = 0;
  size_t usedKernargs = 0;
};

} // namespace tfaot::runtime::hsa
