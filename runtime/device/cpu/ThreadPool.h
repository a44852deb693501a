// A work-stealing thread pool, which spreads a launch over threads.

#pragma once

#include "runtime/abi/Program.h"
#include "runtime/device/cpu/Workspaces.h"
#include "runtime/os/Array.h"
#include "runtime/os/Threads.h"

namespace tfaot::runtime::cpu {

/// Each thread starts on its own range of a launch, so that from kernel to kernel it finds the
/// same piece of a tensor in its cache; then it steals from the others. A launch waits for work and
/// not for threads, so one that is asleep or has lost its core holds nothing up.
class ThreadPool {
public:
  struct Job {
    tfaot_cpu_kernel kernel;
    const int64_t *words;
    int32_t *status;
    /// A fraction of the launch, as in `tfaot_share`.
    int32_t minClaim = 1;
    /// Each thread takes the pieces of its range from the last to the first.
    bool isBackwards = false;
  };

  /// `threads` counts the caller. The others start with the first job.
  ThreadPool(uint32_t threads, Workspaces workspaces)
      : threads(threads), workspaces(std::move(workspaces)) {}
  ~ThreadPool();

  /// Does the job on the first `active` threads, and returns when it is done.
  void run(const Job &job, uint32_t active);

  /// While no run is in progress, workers soon go to sleep.
  void setInRun(bool value) { isInRun.store(value, std::memory_order_relaxed); }

  void runAlone(const Job &lone);

private:
  /// The fractions that nobody has taken yet. It is one word, so one exchange claims some.
  struct alignas(uint64_t) Range {
    int32_t begin = 0;
    int32_t end = 0;
  };

  struct Member : HeapObject {
    bool hasWork() const {
      Range left = range;
      return left.begin < left.end;
    }

    /// An idle worker watches this line alone, so a launch disturbs only those that it needs.
    alignas(os::memoryAlignment) std::atomic<Range> range;
    alignas(os::memoryAlignment) std::atomic<uint32_t> isAsleep = 0;
    ThreadPool *pool = nullptr;
    uint32_t index = 0;
    os::Thread thread;
  };

  /// A thread's cursor over the members' ranges, starting with its own.
  struct Claimant : tfaot_share {
    /// Takes a piece from the first of `reach` members that has one.
    bool next(uint32_t reach);

    ThreadPool *pool;
    uint32_t self, active;
    uint32_t emptied = 0;
    int32_t claimed = 0;
  };

  void start();
  void serve(Member &self);
  void work(uint32_t self);
  Range take(Member &member, bool fromFront);
  void awaitWork(Member &self);
  void wakeFollowers(uint32_t self, uint32_t active);
  void awaitWorkers();

  uint32_t threads;
  Workspaces workspaces;
  /// The caller comes first.
  Array<std::unique_ptr<Member>> members;

  /// A thread reads `job` only once it has claimed a piece, when the job cannot change.
  alignas(os::memoryAlignment) Job job{};
  std::atomic<int32_t> minClaim = 1;
  std::atomic<bool> isBackwards = false;
  std::atomic<uint32_t> activeThreads = 0;

  alignas(os::memoryAlignment) std::atomic<bool> isStopping = false;
  std::atomic<bool> isInRun = false;

  alignas(os::memoryAlignment) std::atomic<int32_t> unfinished = 0;
};

} // namespace tfaot::runtime::cpu
