#include "runtime/device/hsa/Queue.h"

#include "runtime/device/hsa/Blocks.h"
#include "runtime/os/Threads.h"

#include <cstring>

namespace tfaot::runtime::hsa {
namespace {

/// Most models then drain the queue once in a run.
constexpr uint32_t wantedSlots = 1024;
/// A cache line, since kernels load their arguments in wide pieces that may pass the end.
constexpr size_t kernargAlignment = 64;
/// How often a wait looks for a failure, which never signals: 10 to 100 ms, by the system's clock.
constexpr uint64_t ticksBetweenChecks = 10'000'000;

// A one-dimensional dispatch that starts once the one before has finished, and whose fences reach
// the whole system.
constexpr uint32_t dispatchType = 2;
constexpr uint32_t barrierBit = 1 << 8;
constexpr uint32_t systemScope = 2;
constexpr uint32_t dispatchHeaderAndSetup =
    dispatchType | barrierBit | systemScope << 9 | systemScope << 11 | 1 << 16;

/// A page fault stops every queue of the process.
constinit std::atomic<bool> hasPageFault = false;
constinit std::atomic<size_t> openQueues = 0;

/// ROCr aborts the process on a page fault unless a handler claims it.
void claimPageFaults(const Api &api) {
  static constinit std::atomic<bool> isRegistered = false;
  EventHandler handler = [](const void *event, void *) {
    hasPageFault = true;
    return openQueues > 0 ? success : genericError;
  };
  // Some versions take one handler only. If the application has its own, faults are left to that.
  if (!isRegistered.exchange(true))
    api.hsa_amd_register_system_event_handler(handler, nullptr);
}

} // namespace

Queue::~Queue() {
  if (ring) {
    if (drain() == success)
      spareBlock(kernargs);
    api.hsa_queue_destroy(ring);
    --openQueues;
  }
  if (drained != Signal{})
    api.hsa_signal_destroy(drained);
}

bool Queue::open(size_t maxArgumentBytes, Error &error) {
  claimPageFaults(api);
  QueueErrorHandler handler = [](Status status, Ring *, void *queue) {
    static_cast<Queue *>(queue)->failure = status;
  };
  uint32_t slots = std::min(std::max(wantedSlots, device.minQueueSize), device.maxQueueSize);
  constexpr uint32_t unknownSegmentBytes = UINT32_MAX;
  Ring *created = nullptr;
  if (!check(api.hsa_signal_create(0, 0, nullptr, &drained), "create a signal", error) ||
      !check(api.hsa_queue_create(device.agent, slots, singleProducer, handler, this,
                                  unknownSegmentBytes, unknownSegmentBytes, &created),
             "create a queue", error))
    return false;
  ring = created;
  ++openQueues;
  kernargStride = alignUp(std::max<size_t>(maxArgumentBytes, 1), kernargAlignment);
  kernargs = static_cast<char *>(takeHostBlock(api, device, ring->size * kernargStride, error));
  return kernargs != nullptr;
}

Status Queue::dispatch(const Kernel &kernel, const Array<Argument> &arguments, Grid grid) {
  Status status = getFailure();
  if (status == success && heldBack)
    status = usedKernargs == ring->size ? drain() : submit(*heldBack);
  if (status != success)
    return status;
  heldBack = Packet{.groupSize = {static_cast<uint16_t>(grid.groupSize), 1, 1},
                    .gridSize = {static_cast<uint32_t>(grid.groups * grid.groupSize), 1, 1},
                    .groupBytes = kernel.groupBytes,
                    .kernelObject = kernel.object,
                    .kernarg = writeArguments(arguments)};
  return success;
}

Status Queue::drain() {
  if (!heldBack || getFailure() != success)
    return getFailure();
  api.hsa_signal_store_screlease(drained, 1);
  heldBack->completion = drained;
  Status status = submit(*heldBack);
  // A wait may return early, whatever its timeout.
  while (status == success &&
         api.hsa_signal_wait_scacquire(drained, lessThan, 1, ticksBetweenChecks, blockedWait) >= 1)
    status = getFailure();
  heldBack.reset();
  usedKernargs = 0;
  return getFailure();
}

void *Queue::writeArguments(const Array<Argument> &arguments) {
  char *block = kernargs + usedKernargs++ * kernargStride;
  memset(block, 0, kernargStride);
  size_t offset = 0;
  for (auto [value, bytes] : arguments) {
    offset = alignUp(offset, bytes);
    memcpy(block + offset, value, bytes);
    offset += bytes;
  }
  return block;
}

/// The GPU may read a slot as soon as its header or the write index allows, so those come last.
Status Queue::submit(const Packet &packet) {
  uint64_t index = api.hsa_queue_load_write_index_relaxed(ring);
  while (index - api.hsa_queue_load_read_index_scacquire(ring) >= ring->size) {
    if (Status status = getFailure(); status != success)
      return status;
    os::yield();
  }
  Packet &slot = ring->packets[index % ring->size];
  constexpr size_t body = offsetof(Packet, groupSize);
  memcpy(reinterpret_cast<char *>(&slot) + body, reinterpret_cast<const char *>(&packet) + body,
         sizeof(Packet) - body);
  std::atomic_ref(slot.headerAndSetup).store(dispatchHeaderAndSetup, std::memory_order_release);
  api.hsa_queue_store_write_index_screlease(ring, index + 1);
  api.hsa_signal_store_screlease(ring->doorbell, static_cast<int64_t>(index));
  return success;
}

Status Queue::getFailure() const { return hasPageFault ? memoryFault : failure.load(); }

} // namespace tfaot::runtime::hsa
