#include "runtime/device/opencl/Timers.h"

namespace tfaot::runtime::opencl {

uint64_t Timers::read(Event event, Query query) const {
  uint64_t time = 0;
  Status status = api.clGetEventProfilingInfo(event, query, sizeof(time), &time, nullptr);
  return status == success ? time : 0;
}

bool Timers::add(Event event, int64_t &nanoseconds) {
  if (timers.push({event, &nanoseconds}))
    return true;
  api.clReleaseEvent(event);
  return false;
}

void Timers::collect() {
  for (auto [event, nanoseconds] : timers) {
    uint64_t start = read(event, Query::CommandStart);
    uint64_t end = read(event, Query::CommandEnd);
    if (start != 0 && end > start)
      *nanoseconds += static_cast<int64_t>(end - start);
  }
  drop();
}

void Timers::drop() {
  for (const Timer &timer : timers)
    api.clReleaseEvent(timer.event);
  timers.clear();
}

} // namespace tfaot::runtime::opencl
