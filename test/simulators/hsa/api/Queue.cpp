#include "test/simulators/hsa/api/Queue.h"

#include "test/simulators/common/Settings.h"
#include "test/simulators/hsa/api/Memory.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tfaot::simulator::hsa {

static constexpr uint16_t emptyHeader = HSA_PACKET_TYPE_INVALID << HSA_PACKET_HEADER_TYPE;

static uint64_t now() {
  return duration_cast<Ticks>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Queue::Queue(const Agent &agent, uint32_t size, hsa_queue_type32_t type, ErrorCallback onError,
             void *data)
    : agent(agent), onError(onError), data(data), slots(size, {.header = emptyHeader}),
      packetAddress(
          place(agent, std::array<uint8_t, sizeof(hsa_kernel_dispatch_packet_t)>{}).address) {
  visible.type = type;
  visible.features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH;
  visible.base_address = slots.data();
  visible.doorbell_signal = handleOf<hsa_signal_t>(all<Signal>().emplace_back(0, this));
  visible.size = size;
  visible.id = all<Queue>().size();
}

void Queue::ringDoorbell(uint64_t index) {
  if (index >= writeIndex || index + 1 < rungIndex)
    violation("the doorbell rang with %lu, after %lu packets and with a write index of %lu", index,
              rungIndex, writeIndex);
  if (index >= readIndex + slots.size())
    violation("packet %lu overran the queue, whose read index is %lu", index, readIndex);
  for (; rungIndex <= index; ++rungIndex)
    pending.emplace_back(agent, slotOf(rungIndex), rungIndex);
  polled = false;
}

void Queue::freeSlot() {
  const Packet &packet = pending[readIndex - pending.front().index];
  if (std::memcmp(&slotOf(readIndex), &packet.fields, sizeof packet.fields) != 0)
    violation("packet %lu changed before the read index passed it", readIndex);
  slotOf(readIndex++).header = emptyHeader;
}

uint64_t Queue::pollReadIndex() {
  if (std::exchange(polled, true) && readIndex < rungIndex && !failed) {
    logEvent("wait");
    if (!playFault())
      freeSlot();
  }
  return readIndex;
}

bool Queue::advance() {
  if (pending.empty() || failed || playFault())
    return false;

  // Packets without the barrier bit overlap those before them, and here they overtake them.
  size_t count = 1;
  while (count < pending.size() && !pending[count].waitsForEarlier() &&
         pending[count - 1].isDispatch())
    ++count;
  if (!std::ranges::all_of(pending[count - 1].dependencies(), isDone))
    return false;
  while (readIndex <= pending[count - 1].index)
    freeSlot();
  for (size_t i = 0; i < count; ++i)
    checkFences(pending[i]);
  for (size_t i = count; i-- > 0;)
    complete(pending[i]);
  while (count--)
    pending.pop_front();
  return true;
}

/// There are no caches here to go stale, so the fences that would flush them are required instead.
void Queue::checkFences(const Packet &packet) {
  Site site([&] { return packet.describe(); });
  if (packet.acquireScope() == HSA_FENCE_SCOPE_SYSTEM) {
    seesHost = true;
    uploaded.clear();
  }
  if (packet.isDispatch()) {
    auto isGiven = [&](const Block *block) { return packet.pointsInto(block); };
    if (!seesHost || std::ranges::any_of(uploaded, isGiven))
      violation(
          "missing fence: no acquire of system scope since the host last waited or a copy came");
    if (packet.acquireScope() == HSA_FENCE_SCOPE_NONE ||
        packet.releaseScope() == HSA_FENCE_SCOPE_NONE)
      violation("missing fence: a dispatch must acquire and release at least at agent scope");
  }
  if (packet.fields.completion_signal.handle) {
    if (packet.releaseScope() != HSA_FENCE_SCOPE_SYSTEM)
      violation("missing fence: a packet that signals the host must release at system scope");
    seesHost = false;
  }
}

void Queue::complete(const Packet &packet) const {
  Site site([&] { return packet.describe(); });
  uint64_t start = now();
  if (packet.isDispatch())
    packet.dispatch(packetAddress);
  if (!packet.fields.completion_signal.handle)
    return;
  auto &signal = objectOf<Signal>(packet.fields.completion_signal);
  --signal.value;
  if (isProfiling && packet.isDispatch())
    signal.time = {start, now()};
}

/// The packet processor may keep the properties that the queue had when it was first used.
void Queue::setProfiling(bool enabled) {
  if (rungIndex > 0)
    violation("profiling is switched on a queue that has been used");
  isProfiling = enabled;
}

/// As on hardware, the queue stops, and the signals of its packets never complete.
bool Queue::playFault() {
  if (playing(Fault::PageFault))
    raiseEvent(HSA_AMD_GPU_MEMORY_FAULT_EVENT, agent);
  else if (playing(Fault::GpuReset))
    raiseEvent(hardwareExceptionEvent, agent);
  else if (!playing(Fault::FailedLaunch))
    return false;
  else if (onError)
    onError(HSA_STATUS_ERROR_EXCEPTION, &visible, data);
  else
    violation("a queue without an error callback failed, at which ROCr aborts");
  failed = true;
  return true;
}

} // namespace tfaot::simulator::hsa
