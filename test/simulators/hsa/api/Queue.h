#pragma once

#include "test/simulators/hsa/api/Packet.h"

#include <chrono>
#include <deque>
#include <optional>
#include <set>

namespace tfaot::simulator::hsa {

class Queue;

struct Signal {
  hsa_signal_value_t value = 0;
  /// Set for a doorbell.
  Queue *queue = nullptr;
  /// Whether the last look at it found the device no further.
  bool stalled = false;
  /// Of the last dispatch that completed it on a queue that profiles.
  std::optional<hsa_amd_profiling_dispatch_time_t> time;
};

/// Whether what depends on it may start.
inline bool isDone(hsa_signal_t signal) { return objectOf<Signal>(signal).value == 0; }

/// The system's clock, which tells how long the simulator took and nothing about a card.
using Ticks = std::chrono::duration<uint64_t, std::ratio<1, 100'000'000>>;

/// A queue whose packet processor is as late as the specification allows. A slot is freed only when
/// the host spins on the read index, and a kernel runs only when the host waits for a signal. What
/// the host changes too early is therefore always caught.
class Queue {
public:
  using ErrorCallback = void (*)(hsa_status_t, hsa_queue_t *, void *);

  Queue(const Agent &agent, uint32_t size, hsa_queue_type32_t type, ErrorCallback onError,
        void *data);

  void ringDoorbell(uint64_t index);
  uint64_t pollReadIndex();
  /// Runs the oldest packets, if there are any and they may start.
  bool advance();
  /// A copy has written to `block`, behind the back of the caches.
  void noteUpload(const Block *block) { uploaded.insert(block); }
  void setProfiling(bool enabled);

  const Agent &agent;
  hsa_queue_t visible{};
  uint64_t writeIndex = 0;

private:
  hsa_kernel_dispatch_packet_t &slotOf(uint64_t index) { return slots[index % slots.size()]; }
  void freeSlot();
  void checkFences(const Packet &packet);
  void complete(const Packet &packet) const;
  /// Plays the fault that the settings name, if any. Returns whether the queue has stopped.
  bool playFault();

  const ErrorCallback onError;
  void *const data;
  std::vector<hsa_kernel_dispatch_packet_t> slots;
  /// Where a kernel finds its packet.
  const uint64_t packetAddress;

  /// The packets that were rung and have not run. Those from `readIndex` on still have their slots.
  std::deque<Packet> pending;
  uint64_t readIndex = 0, rungIndex = 0;
  bool polled = false;
  bool failed = false;
  bool isProfiling = false;
  /// Whether the device's caches were invalidated since the host last saw it finish.
  bool seesHost = false;
  /// What copies have written since they were. Some of it may be another queue's business.
  std::set<const Block *> uploaded;
};

} // namespace tfaot::simulator::hsa
