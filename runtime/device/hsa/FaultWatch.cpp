#include "runtime/device/hsa/FaultWatch.h"

#include "runtime/os/Lock.h"

#include <utility>

namespace tfaot::runtime::hsa {

static constinit Mutex watchesMutex;
static constinit FaultWatch *firstWatch = nullptr;
static constinit std::atomic<Status> processFault = success;

FaultWatch::FaultWatch(const Api &api, Agent agent) : agent(agent) {
  // ROCr keeps a list of handlers, and has no call that removes one.
  static constinit std::atomic<bool> isRegistered = false;
  if (!isRegistered.exchange(true))
    api.hsa_amd_register_system_event_handler(handle, nullptr);
  Lock lock(watchesMutex);
  next = std::exchange(firstWatch, this);
}

FaultWatch::~FaultWatch() {
  Lock lock(watchesMutex);
  FaultWatch **link = &firstWatch;
  while (*link != this)
    link = &(*link)->next;
  *link = next;
}

Status FaultWatch::getFault() { return processFault; }

Status FaultWatch::handle(const Event *event, void *) {
  if (event->type == EventType::HardwareException)
    processFault = hardwareException;
  if (event->type != EventType::MemoryFault)
    return genericError;
  Lock lock(watchesMutex);
  bool isOurs = false;
  for (const FaultWatch *watch = firstWatch; watch; watch = watch->next)
    isOurs |= watch->agent == event->agent && watch->isInFlight;
  processFault = memoryFault;
  return isOurs ? success : genericError;
}

} // namespace tfaot::runtime::hsa
