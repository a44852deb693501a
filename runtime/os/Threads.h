// Threads, and how they wait.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace tfaot::runtime::os {

/// The cores that the process may use, given its affinity mask and its container's quota.
size_t usableCores();

/// Ample for any kernel, whereas the default follows a limit that the user can lower.
constexpr size_t stackBytes = size_t{2} << 20;

class Thread {
public:
  /// Returns false if the system has no thread to give. The object must not move while it runs.
  bool start(void (*function)(void *), void *argument);
  /// Does nothing if the thread never started.
  void join();

private:
  void (*function)(void *) = nullptr;
  void *argument = nullptr;
  uintptr_t handle = 0;
};

void yield();

/// Sleeps unless `word` differs from `value`. It may return early.
void sleepWhileEqual(std::atomic<uint32_t> &word, uint32_t value);
void wakeAll(std::atomic<uint32_t> &word);

} // namespace tfaot::runtime::os
