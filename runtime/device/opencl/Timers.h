// Times launches on the device, by their events.

#pragma once

#include "runtime/device/opencl/Api.h"
#include "runtime/os/Array.h"

namespace tfaot::runtime::opencl {

class Timers {
public:
  explicit Timers(const Api &api) : api(api) {}

  /// A time of a command that has ended, in nanoseconds, or 0 if the driver does not know it.
  uint64_t read(Event event, Query query) const;

  /// Takes the event. `collect` adds its command's time to `nanoseconds`.
  [[nodiscard]] bool add(Event event, int64_t &nanoseconds);
  /// For when the device has finished.
  void collect();
  void drop();

private:
  struct Timer {
    Event event;
    int64_t *nanoseconds;
  };

  const Api &api;
  Array<Timer> timers;
};

} // namespace tfaot::runtime::opencl
