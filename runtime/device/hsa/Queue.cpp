#include "runtime/device/hsa/Queue.h"

#include "runtime/device/hsa/Blocks.h"
#include "runtime/os/Threads.h"

#include <bit>
#include <cstring>

namespace tfaot::runtime::hsa {
namespace {

constexpr uint32_t wantedSlots = maxQueuedLaunches;
/// Few kernels have more than 256 bytes of arguments.
constexpr size_t kernargBytes = 256 * maxQueuedLaunches;
/// The kernel driver has 4096 events for all the signals of a process.
constexpr size_t maxLinks = 1024;
/// A cache line, since kernels load their arguments in wide pieces that may pass the end.
constexpr size_t kernargAlignment = 64;
/// How often a wait looks for a failure, which never signals: 10 to 100 ms, by the system's clock.
constexpr uint64_t ticksBetweenChecks = 10'000'000;

enum class PacketType : uint8_t { Dispatch = 2, BarrierAnd = 3 };
/// A fence's scope: the device's other kernels, or to the host and copy engines too.
enum class Scope : uint8_t { None, Device, System };

constexpr uint32_t oneDimension = 1 << 16;

/// Of a packet that starts once the one before has finished.
constexpr uint32_t makeHeader(PacketType type, Scope acquire, Scope release) {
  constexpr uint32_t barrierBit = 1 << 8;
  return static_cast<uint32_t>(type) | barrierBit | static_cast<uint32_t>(acquire) << 9 |
         static_cast<uint32_t>(release) << 11;
}

} // namespace

/// After a failure nothing tells when the device has stopped using the memory and the signals.
Queue::~Queue() {
  if (!ring)
    return;
  if (drain() == success) {
    spareBlock(kernargs);
    for (const Link &link : links)
      api.hsa_signal_destroy(link.signal);
  }
  api.hsa_queue_destroy(ring);
  // The queue is the last of a session's users of memory to go.
  freeSpareBlocks(api, device);
}

bool Queue::open(Error &error) {
  QueueErrorHandler handler = [](Status status, Ring *, void *queue) {
    static_cast<Queue *>(queue)->failure = status;
  };
  uint32_t slots = std::min(std::max(wantedSlots, device.minQueueSize), device.maxQueueSize);
  constexpr uint32_t unknownSegmentBytes = UINT32_MAX;
  Ring *created = nullptr;
  if (!check(api.hsa_queue_create(device.agent, slots, singleProducer, handler, this,
                                  unknownSegmentBytes, unknownSegmentBytes, &created),
             "create a queue", error))
    return false;
  ring = created;
  kernargs = static_cast<char *>(takeHostBlock(api, device, kernargBytes, error));
  return kernargs != nullptr;
}

Status Queue::startTimers() {
  Status status = api.hsa_system_get_info(SystemQuery::TicksPerSecond, &ticksPerSecond);
  return status == success ? api.hsa_amd_profiling_set_profiler_enabled(ring, 1) : status;
}

Status Queue::dispatch(const Kernel &kernel, const Array<Argument> &arguments, Grid grid,
                       int64_t *nanoseconds) {
  size_t blockBytes = alignUp(kernel.argumentBytes, kernargAlignment);
  if (blockBytes > kernargBytes)
    note(outOfResources);
  if (blockBytes > kernargBytes - usedKernargBytes || usedLinks >= maxLinks)
    drain();
  if (getFailure() != success)
    return conclude();

  if (heldBack) {
    submitHeldBack(Signal{});
  } else if (const Link *last = getLastLink(); last && last->isCopy) {
    BarrierPacket barrier{.header = makeHeader(PacketType::BarrierAnd, Scope::None, Scope::None),
                          .dependencies = {last->signal}};
    submit(std::bit_cast<Packet>(barrier));
  }
  heldBack = Packet{.groupSize = {static_cast<uint16_t>(grid.groupSize), 1, 1},
                    .gridSize = {static_cast<uint32_t>(grid.groups * grid.groupSize), 1, 1},
                    .groupBytes = kernel.groupBytes,
                    .kernelObject = kernel.object,
                    .kernarg = writeArguments(arguments, blockBytes)};
  if (nanoseconds)
    submitHeldBack(addLink(/*isCopy=*/false, nanoseconds));
  return conclude();
}

Status Queue::copy(void *to, Agent toOwner, const void *from, Agent fromOwner, size_t bytes) {
  if (usedLinks >= maxLinks)
    drain();
  if (heldBack)
    submitHeldBack(addLink(/*isCopy=*/false));
  bool isFirst = usedLinks == 0;
  Signal before = isFirst ? Signal{} : getLastLink()->signal;
  if (Signal done = addLink(/*isCopy=*/true); done != Signal{})
    note(api.hsa_amd_memory_async_copy(to, toOwner, from, fromOwner, bytes, isFirst ? 0 : 1,
                                       isFirst ? nullptr : &before, done));
  return conclude();
}

Status Queue::drain() {
  if (heldBack)
    submitHeldBack(addLink(/*isCopy=*/false));
  if (const Link *last = getLastLink())
    waitFor(last->signal);
  if (getFailure() == success) {
    watch.isInFlight = false;
    collectTimes();
    usedLinks = 0;
    usedKernargBytes = 0;
  }
  return conclude();
}

void *Queue::writeArguments(const Array<Argument> &arguments, size_t blockBytes) {
  char *block = kernargs + std::exchange(usedKernargBytes, usedKernargBytes + blockBytes);
  memset(block, 0, blockBytes);
  size_t offset = 0;
  for (auto [value, bytes] : arguments) {
    offset = alignUp(offset, bytes);
    memcpy(block + offset, value, bytes);
    offset += bytes;
  }
  return block;
}

Signal Queue::addLink(bool isCopy, int64_t *nanoseconds) {
  if (getFailure() == success && usedLinks == links.size()) {
    Signal created{};
    note(api.hsa_signal_create(0, 0, nullptr, &created));
    if (getFailure() == success && !links.push({created}))
      note(outOfResources);
  }
  if (getFailure() != success)
    return Signal{};
  watch.isInFlight = true;
  Link &link = links[usedLinks++];
  link = {link.signal, isCopy, nanoseconds};
  api.hsa_signal_store_screlease(link.signal, 1);
  return link.signal;
}

/// Only the first and last dispatch of a chain use system-scope fences.
void Queue::submitHeldBack(Signal completion) {
  bool endsChain = completion != Signal{};
  Scope acquire = std::exchange(followsLink, endsChain) ? Scope::System : Scope::Device;
  Scope release = endsChain ? Scope::System : Scope::Device;
  Packet packet = std::exchange(heldBack, std::nullopt).value_or(Packet());
  packet.headerAndSetup = makeHeader(PacketType::Dispatch, acquire, release) | oneDimension;
  packet.completion = completion;
  submit(packet);
}

/// The GPU may read a slot as soon as its header or the write index allows, so those come last.
void Queue::submit(const Packet &packet) {
  uint64_t index = api.hsa_queue_load_write_index_relaxed(ring);
  while (getFailure() == success &&
         index - api.hsa_queue_load_read_index_scacquire(ring) >= ring->size)
    os::yield();
  if (getFailure() != success)
    return;
  watch.isInFlight = true;
  Packet &slot = ring->packets[index % ring->size];
  constexpr size_t body = offsetof(Packet, groupSize);
  memcpy(reinterpret_cast<char *>(&slot) + body, reinterpret_cast<const char *>(&packet) + body,
         sizeof(Packet) - body);
  std::atomic_ref(slot.headerAndSetup).store(packet.headerAndSetup, std::memory_order_release);
  api.hsa_queue_store_write_index_screlease(ring, index + 1);
  api.hsa_signal_store_screlease(ring->doorbell, static_cast<int64_t>(index));
}

/// A wait may return early, whatever its timeout. A copy that fails leaves its signal negative.
void Queue::waitFor(Signal signal) {
  int64_t value = 1;
  while (value > 0 && getFailure() == success)
    value = api.hsa_signal_wait_scacquire(signal, lessThan, 1, ticksBetweenChecks, blockedWait);
  if (value < 0)
    note(genericError);
}

void Queue::collectTimes() {
  for (const Link &link : std::span(links.data(), usedLinks)) {
    if (!link.nanoseconds)
      continue;
    DispatchTime time;
    note(api.hsa_amd_profiling_get_dispatch_time(device.agent, link.signal, &time));
    *link.nanoseconds += static_cast<int64_t>(static_cast<double>(time.end - time.start) * 1e9 /
                                              static_cast<double>(ticksPerSecond));
  }
}

void Queue::note(Status status) {
  if (status != success)
    failure = status;
}

Status Queue::getFailure() const {
  Status fault = FaultWatch::getFault();
  return fault != success ? fault : failure.load();
}

/// A failed queue never signals. The copies that wait for it would hold up ROCr's copy engines,
/// which the whole process shares, so they are let go.
Status Queue::conclude() {
  Status status = getFailure();
  if (status != success)
    for (const Link &link : std::span(links.data(), std::exchange(usedLinks, 0)))
      if (!link.isCopy)
        api.hsa_signal_store_screlease(link.signal, 0);
  return status;
}

} // namespace tfaot::runtime::hsa
