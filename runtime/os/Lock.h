// Mutual exclusion, in one word that starts as zero.

#pragma once

#include "runtime/os/Threads.h"

namespace tfaot::runtime {

class Mutex {
  friend class Lock;
  enum State : uint32_t { Free, Held, Awaited };
  std::atomic<uint32_t> state = Free;
};

class Lock {
public:
  explicit Lock(Mutex &mutex) : state(mutex.state) {
    if (state.exchange(Mutex::Held) != Mutex::Free)
      while (state.exchange(Mutex::Awaited) != Mutex::Free)
        os::sleepWhileEqual(state, Mutex::Awaited);
  }
  Lock(const Lock &) = delete;
  ~Lock() {
    if (state.exchange(Mutex::Free) == Mutex::Awaited)
      os::wakeAll(state);
  }

private:
  std::atomic<uint32_t> &state;
};

} // namespace tfaot::runtime
