#include "runtime/os/Threads.h"

#include "runtime/os/windows/Wide.h"

#include <bit>

namespace tfaot::runtime::os {
namespace {

/// Windows 7 cannot wait on an address, so each address has one of these, which a few may share.
struct Bed {
  SRWLOCK lock;
  CONDITION_VARIABLE condition;
};
constinit Bed beds[61] = {};

Bed &bedOf(const std::atomic<uint32_t> &word) {
  return beds[reinterpret_cast<uintptr_t>(&word) % std::size(beds)];
}

} // namespace

/// A process starts within one group of up to 64 processors.
size_t usableCores() {
  DWORD_PTR own = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &own, &all);
  return own ? std::popcount(own) : 1;
}

bool Thread::start(void (*function)(void *), void *argument) {
  this->function = function;
  this->argument = argument;
  struct Entry {
    static DWORD WINAPI enter(void *self) {
      auto *thread = static_cast<Thread *>(self);
      thread->function(thread->argument);
      return 0;
    }
  };
  handle = reinterpret_cast<uintptr_t>(CreateThread(nullptr, stackBytes, Entry::enter, this,
                                                    STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr));
  return handle != 0;
}

void Thread::join() {
  if (auto *thread = reinterpret_cast<HANDLE>(std::exchange(handle, 0))) {
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
  }
}

void yield() { SwitchToThread(); }

void sleepWhileEqual(std::atomic<uint32_t> &word, uint32_t value) {
  Bed &bed = bedOf(word);
  AcquireSRWLockExclusive(&bed.lock);
  if (word == value)
    SleepConditionVariableSRW(&bed.condition, &bed.lock, INFINITE, 0);
  ReleaseSRWLockExclusive(&bed.lock);
}

void wakeAll(std::atomic<uint32_t> &word) {
  Bed &bed = bedOf(word);
  // A thread that saw the old value is asleep by the time that the lock is free.
  AcquireSRWLockExclusive(&bed.lock);
  ReleaseSRWLockExclusive(&bed.lock);
  WakeAllConditionVariable(&bed.condition);
}

} // namespace tfaot::runtime::os
