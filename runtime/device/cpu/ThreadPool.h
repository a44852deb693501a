// Spreads the parts of a launch over threads.

#pragma once

#include "runtime/abi/Program.h"
#include "runtime/os/Threads.h"
#include "runtime/support/Array.h"

namespace tfaot::runtime::cpu {

/// Each thread starts on its own run of parts, so that from kernel to kernel it finds the same
/// piece of a tensor in its cache; then it steals from the others. A launch waits for parts and not
/// for threads, so one that is asleep or has lost its core holds nothing up.
class ThreadPool {
public:
  struct Job {
    tfaot_cpu_kernel kernel;
    const int64_t *words;
    int32_t *status;
    int32_t parts;
  };

  /// `threads` counts the caller. The others start with the first job.
  explicit ThreadPool(uint32_t threads) : threads(threads) {}
  ~ThreadPool();

  /// Does every part on the first `active` threads, and returns when all are done.
  void run(const Job &job, uint32_t active);

private:
  /// The parts that nobody has taken yet. It is one word, so one exchange claims a part.
  struct alignas(uint64_t) Range {
    int32_t begin = 0;
    int32_t end = 0;
  };

  struct alignas(os::memoryAlignment) Member : HeapObject {
    std::atomic<Range> range;
    ThreadPool *pool = nullptr;
    uint32_t index = 0;
    os::Thread thread;
  };

  void start();
  void serve(uint32_t self);
  void work(uint32_t self);
  int32_t drain(Member &member, bool isOwner) const;
  void announce();
  void awaitAnnouncement(uint32_t seen);

  uint32_t threads;
  /// The caller comes first.
  Array<std::unique_ptr<Member>> members;

  /// A thread reads `job` only once it has claimed a part, when the job cannot change.
  alignas(os::memoryAlignment) Job job{};
  std::atomic<uint32_t> activeThreads = 0;
  std::atomic<uint32_t> announcements = 0;
  std::atomic<uint32_t> sleepers = 0;
  std::atomic<bool> stopping = false;

  alignas(os::memoryAlignment) std::atomic<int32_t> unfinishedParts = 0;
};

} // namespace tfaot::runtime::cpu
