// The calls on signals and on queues, whose doorbells are signals.

#include "test/simulators/common/Counts.h"
#include "test/simulators/common/Settings.h"
#include "test/simulators/hsa/api/Copies.h"
#include "test/simulators/hsa/api/Queue.h"

#include <algorithm>
#include <bit>

using namespace tfaot::simulator;
using namespace tfaot::simulator::hsa;

static Queue &queueOf(const hsa_queue_t *visible) {
  for (Queue &queue : all<Queue>())
    if (&queue.visible == visible)
      return queue;
  violation("%p is not a live queue", static_cast<const void *>(visible));
}

/// What lacks a dependency goes as early as it can: a download before kernels, and they before an
/// upload.
static bool advanceDevices() {
  return advanceCopies(/*isUpload=*/false) || std::ranges::any_of(all<Queue>(), &Queue::advance) ||
         advanceCopies(/*isUpload=*/true);
}

static bool holds(hsa_signal_condition_t condition, hsa_signal_value_t value,
                  hsa_signal_value_t bound) {
  switch (condition) {
  case HSA_SIGNAL_CONDITION_EQ:
    return value == bound;
  case HSA_SIGNAL_CONDITION_NE:
    return value != bound;
  case HSA_SIGNAL_CONDITION_LT:
    return value < bound;
  case HSA_SIGNAL_CONDITION_GTE:
    return value >= bound;
  }
  violation("unknown condition %u", condition);
}

hsa_status_t hsa_signal_create(hsa_signal_value_t value, uint32_t count,
                               const hsa_agent_t *consumers, hsa_signal_t *signal) {
  Call call;
  if (!signal || (count && !consumers))
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  *signal = handleOf<hsa_signal_t>(all<Signal>().emplace_back(value));
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
  Call call;
  return signal.handle ? destroy(objectOf<Signal>(signal)) : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

void hsa_signal_store_screlease(hsa_signal_t handle, hsa_signal_value_t value) {
  Call call;
  auto &signal = objectOf<Signal>(handle);
  signal.value = value;
  signal.time.reset();
  if (signal.queue)
    signal.queue->ringDoorbell(value);
}

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t handle, hsa_signal_condition_t condition,
                                             hsa_signal_value_t bound, uint64_t timeout,
                                             hsa_wait_state_t) {
  Call call;
  auto &signal = objectOf<Signal>(handle);
  // A wait may return early, and every other one does.
  signal.stalled = !signal.stalled && !holds(condition, signal.value, bound);
  if (signal.stalled)
    return signal.value;
  logEvent("wait");
  while (!holds(condition, signal.value, bound) && advanceDevices())
    continue;
  countWait();
  if (!holds(condition, signal.value, bound) && timeout == UINT64_MAX)
    violation("a wait without a timeout for a signal that no packet will complete");
  return signal.value;
}

hsa_status_t hsa_queue_create(hsa_agent_t handle, uint32_t size, hsa_queue_type32_t type,
                              Queue::ErrorCallback callback, void *data, uint32_t, uint32_t,
                              hsa_queue_t **queue) {
  Call call;
  const Agent &agent = objectOf<Agent>(handle);
  if (!queue || !std::has_single_bit(size) || size > maxQueueSize || type > HSA_QUEUE_TYPE_SINGLE)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  if (!agent.chip)
    return HSA_STATUS_ERROR_INVALID_QUEUE_CREATION;
  *queue =
      &all<Queue>().emplace_back(agent, std::max(size, minQueueSize), type, callback, data).visible;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_queue_destroy(hsa_queue_t *queue) {
  Call call;
  const Queue &live = queueOf(queue);
  // Here the queue is open, and all its work has ended.
  if (playing(Fault::ForeignPageFault))
    raiseEvent(HSA_AMD_GPU_MEMORY_FAULT_EVENT, live.agent);
  destroy(objectOf<Signal>(queue->doorbell_signal));
  return destroy(live);
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value) {
  Call call;
  if (attribute != HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY)
    unknownAttribute(attribute);
  return answer<uint64_t>(value, Ticks::period::den);
}

hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t *queue, int enable) {
  Call call;
  queueOf(queue).setProfiling(enable);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t *time) {
  Call call;
  if (!objectOf<Agent>(agent).chip)
    return HSA_STATUS_ERROR_INVALID_AGENT;
  const auto &stamped = objectOf<Signal>(signal).time;
  if (!stamped)
    violation("no dispatch on a queue that profiles has completed the signal");
  *time = *stamped;
  return HSA_STATUS_SUCCESS;
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t *queue) {
  Call call;
  return queueOf(queue).pollReadIndex();
}

uint64_t hsa_queue_load_write_index_relaxed(const hsa_queue_t *queue) {
  Call call;
  return queueOf(queue).writeIndex;
}

void hsa_queue_store_write_index_screlease(const hsa_queue_t *queue, uint64_t index) {
  Call call;
  queueOf(queue).writeIndex = index;
}
