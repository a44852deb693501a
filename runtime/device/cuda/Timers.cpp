#include "runtime/device/cuda/Timers.h"

namespace tfaot::runtime::cuda {

Status Timers::submit(Sequence &sequence, int64_t &nanoseconds) {
  Status status = running < timers.size() || timers.push({}) ? success : outOfMemory;
  if (status == success)
    status = record(timers[running].start);
  if (status == success)
    status = sequence.launch(api);
  if (status == success)
    status = record(timers[running].end);
  if (status == success)
    timers[running++].nanoseconds = &nanoseconds;
  sequence.clear();
  return status;
}

Status Timers::record(Event &event) const {
  Status status = event ? success : api.cuEventCreate(&event, /*flags=*/0);
  return status == success ? api.cuEventRecord(event, defaultStream) : status;
}

Status Timers::collect() {
  for (const Timer &timer : std::span(timers.data(), std::exchange(running, 0))) {
    float milliseconds = 0;
    if (Status status = api.cuEventElapsedTime(&milliseconds, timer.start, timer.end))
      return status;
    *timer.nanoseconds += static_cast<int64_t>(milliseconds * 1e6);
  }
  return success;
}

void Timers::destroyEvents() {
  for (const Timer &timer : timers)
    for (Event event : {timer.start, timer.end})
      if (event)
        api.cuEventDestroy_v2(event);
  timers.clear();
  running = 0;
}

} // namespace tfaot::runtime::cuda
