// Times launches on the device, with an event before and after each.

#pragma once

#include "runtime/device/cuda/Sequence.h"

namespace tfaot::runtime::cuda {

/// All calls need a current context.
class Timers {
public:
  explicit Timers(const Api &api) : api(api) {}

  /// Queues the launches, and empties `sequence`. `collect` adds their time to `nanoseconds`.
  Status submit(Sequence &sequence, int64_t &nanoseconds);
  /// For when the device has finished.
  Status collect();
  void destroyEvents();

private:
  struct Timer {
    Event start = nullptr;
    Event end = nullptr;
    int64_t *nanoseconds = nullptr;
  };

  Status record(Event &event) const;

  const Api &api;
  Array<Timer> timers;
  size_t running = 0;
};

} // namespace tfaot::runtime::cuda
