#include "runtime/os/Threads.h"

#include "runtime/os/linux/Cgroup.h"

#include <algorithm>
#include <bit>
#include <climits>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tfaot::runtime::os {

/// The most that Linux can be configured for.
constexpr size_t maxCores = 8192;

size_t usableCores() {
  uint64_t mask[maxCores / 64] = {};
  syscall(SYS_sched_getaffinity, 0, sizeof(mask), mask);
  size_t cores = 0;
  for (uint64_t word : mask)
    cores += std::popcount(word);
  if (cores <= 1)
    return 1;
  return std::min(cores, cgroupCoreQuota("/proc/self/cgroup", "/sys/fs/cgroup"));
}

bool Thread::start(void (*function)(void *), void *argument) {
  this->function = function;
  this->argument = argument;
  auto enter = [](void *self) -> void * {
    auto *thread = static_cast<Thread *>(self);
    thread->function(thread->argument);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);
  pthread_t thread = 0;
  if (pthread_create(&thread, &attributes, enter, this) == 0)
    handle = thread;
  pthread_attr_destroy(&attributes);
  return handle != 0;
}

void Thread::join() {
  if (handle)
    pthread_join(handle, nullptr);
  handle = 0;
}

void yield() { sched_yield(); }

void sleepWhileEqual(std::atomic<uint32_t> &word, uint32_t value) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nullptr);
}

void wakeAll(std::atomic<uint32_t> &word) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

} // namespace tfaot::runtime::os
