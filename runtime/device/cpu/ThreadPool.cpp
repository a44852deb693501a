#include "runtime/device/cpu/ThreadPool.h"

#include "runtime/device/cpu/Processor.h"
#include "runtime/os/Process.h"

namespace tfaot::runtime::cpu {
namespace {

/// How long an idle worker spins. Waking one takes as long as a small kernel, so it sits out the
/// gaps within a run, and those of a caller that runs again at once.
constexpr int64_t spinNanosecondsInRun = 1'000'000;
constexpr int64_t spinNanosecondsAfterRun = 100'000;
/// How long the caller spins for the last pieces. One that takes longer has probably lost its core,
/// and may have the caller's. Yielding instead would, on a busy machine, give away whole time
/// slices.
constexpr int64_t spinNanosecondsForWorkers = 300'000;
/// Each thread wakes this many more, so that none spends long in the system.
constexpr uint32_t followersPerThread = 4;
/// A few microseconds, after which the thread that we wait for may be in need of our core.
constexpr int spinsPerYield = 256;
/// A claim takes this fraction of what a range has left: few claims in all, and the last ones
/// small. A thread that is several times slower than the rest can still be relieved of most of its
/// range.
constexpr int32_t claimDivisor = 4;
/// A launch waits for a thread that is inside its kernel, so from there it looks at few members.
constexpr uint32_t reachInKernel = 4;
/// A kernel goes forwards within a piece, so a piece should be a small part of a cache.
constexpr int64_t backwardPieces = 16;

template <typename Condition>
bool spinBriefly(Condition isDone) {
  for (int spin = 0; spin < spinsPerYield; ++spin) {
    if (isDone())
      return true;
    relax();
  }
  return false;
}

/// It may return early. Whoever makes the condition true must then call `wake`.
template <typename Condition>
void sleepUnless(std::atomic<uint32_t> &isAsleep, Condition isDone) {
  isAsleep = 1;
  if (!isDone())
    os::sleepWhileEqual(isAsleep, 1);
  isAsleep = 0;
}

void wake(std::atomic<uint32_t> &isAsleep) {
  if (isAsleep && isAsleep.exchange(0))
    os::wakeAll(isAsleep);
}

} // namespace

ThreadPool::~ThreadPool() {
  isStopping = true;
  for (std::unique_ptr<Member> &member : members)
    wake(member->isAsleep);
  for (std::unique_ptr<Member> &member : members)
    member->thread.join();
}

void ThreadPool::run(const Job &newJob, uint32_t active) {
  if (members.empty())
    start();
  active = std::min<uint32_t>(active, members.size());
  if (active <= 1)
    return runAlone(newJob);

  job = newJob;
  minClaim.store(job.minClaim, std::memory_order_relaxed);
  isBackwards.store(job.isBackwards, std::memory_order_relaxed);
  unfinished.store(tfaot_whole_launch, std::memory_order_relaxed);
  activeThreads.store(active, std::memory_order_release);
  auto boundary = [&](int64_t index) {
    return static_cast<int32_t>(index * tfaot_whole_launch / active);
  };
  // From the last, so that whoever a thread wakes has its range by then.
  for (uint32_t index = active; index-- > 0;)
    members[index]->range.store({boundary(index), boundary(index + 1)}, std::memory_order_release);
  work(0);
  awaitWorkers();
}

void ThreadPool::awaitWorkers() {
  auto isDone = [&] { return unfinished == 0; };
  if (spinBriefly(isDone))
    return;
  for (int64_t start = os::now(); os::now() - start < spinNanosecondsForWorkers;)
    if (spinBriefly(isDone))
      return;
  while (!isDone())
    sleepUnless(members[0]->isAsleep, isDone);
}

void ThreadPool::runAlone(const Job &lone) {
  int64_t step = lone.isBackwards ? tfaot_whole_launch / backwardPieces : tfaot_whole_launch;
  for (int64_t end = tfaot_whole_launch; end > 0; end -= step) {
    tfaot_share piece{end - step, end, [](tfaot_share *) -> int32_t { return 0; }};
    lone.kernel(lone.words, lone.status, workspaces.of(0), &piece);
  }
}

/// Makes do with as many threads as the system gives.
void ThreadPool::start() {
  if (!members.reserve(threads))
    return;
  auto enter = [](void *argument) {
    auto *member = static_cast<Member *>(argument);
    member->pool->serve(*member);
  };
  for (uint32_t index = 0; index < threads; ++index) {
    auto member = std::make_unique<Member>();
    if (!member)
      return;
    member->pool = this;
    member->index = index;
    if ((index > 0 && !member->thread.start(enter, member.get())) ||
        !members.push(std::move(member)))
      return;
  }
}

void ThreadPool::serve(Member &self) {
  KernelFloatMode mode;
  for (awaitWork(self); !isStopping; awaitWork(self))
    work(self.index);
}

void ThreadPool::work(uint32_t self) {
  uint32_t active = activeThreads.load(std::memory_order_acquire);
  if (self >= active)
    return;
  wakeFollowers(self, active);
  auto claim = [](tfaot_share *share) -> int32_t {
    return static_cast<Claimant *>(share)->next(reachInKernel) ? 1 : 0;
  };
  Claimant claimant{{0, 0, claim}, this, self, active};
  while (claimant.next(active)) {
    job.kernel(job.words, job.status, workspaces.of(self), &claimant);
    // This comes after the kernel has returned, or the next job could begin while it still claims
    // work.
    auto left = unfinished -= std::exchange(claimant.claimed, 0);
    if (left == 0)
      wake(members[0]->isAsleep);
  }
}

bool ThreadPool::Claimant::next(uint32_t reach) {
  for (uint32_t last = std::min(emptied + reach, active); emptied < last; ++emptied) {
    // The next job has begun, and is to be started from the thread's own range.
    if (emptied > 0 && pool->members[self]->hasWork())
      return false;
    bool fromFront = (emptied == 0) != pool->isBackwards.load(std::memory_order_relaxed);
    Range piece = pool->take(*pool->members[(self + emptied) % active], fromFront);
    if (piece.begin < piece.end) {
      begin = piece.begin;
      end = piece.end;
      claimed += piece.end - piece.begin;
      return true;
    }
  }
  return false;
}

/// The piece is empty if the member has nothing left. A thief takes from the far end.
ThreadPool::Range ThreadPool::take(Member &member, bool fromFront) {
  Range range = member.range.load(std::memory_order_relaxed);
  while (range.begin < range.end) {
    int32_t minSize = minClaim.load(std::memory_order_relaxed);
    int32_t left = range.end - range.begin;
    int32_t size = left < 2 * minSize ? left : std::max(left / claimDivisor, minSize);
    int32_t cut = fromFront ? range.begin + size : range.end - size;
    Range front{range.begin, cut};
    Range back{cut, range.end};
    if (member.range.compare_exchange_weak(range, fromFront ? back : front,
                                           std::memory_order_acquire, std::memory_order_relaxed))
      return fromFront ? front : back;
  }
  return {};
}

void ThreadPool::awaitWork(Member &self) {
  auto isNeeded = [&] { return self.hasWork() || isStopping; };
  if (spinBriefly(isNeeded))
    return;
  int64_t start = os::now();
  while (os::now() - start < (isInRun ? spinNanosecondsInRun : spinNanosecondsAfterRun)) {
    os::yield();
    if (spinBriefly(isNeeded))
      return;
  }
  // A worker wakes even if its range has been stolen, so that it is ready for the next launch.
  sleepUnless(self.isAsleep, isNeeded);
}

void ThreadPool::wakeFollowers(uint32_t self, uint32_t active) {
  uint32_t first = self * followersPerThread + 1;
  if (first >= active)
    return;
  // Either a follower sees its range before it sleeps, or this thread sees it asleep.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  for (uint32_t index = first; index < std::min(first + followersPerThread, active); ++index)
    wake(members[index]->isAsleep);
}

} // namespace tfaot::runtime::cpu
