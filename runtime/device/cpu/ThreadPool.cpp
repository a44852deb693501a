#include "runtime/device/cpu/ThreadPool.h"

#include "runtime/device/cpu/Processor.h"
#include "runtime/os/Process.h"

namespace tfaot::runtime::cpu {
namespace {

/// Longer than the gaps between the launches of a run, since waking a thread takes as long as a
/// small kernel; short enough that an idle process costs nothing.
constexpr int64_t nanosecondsBeforeSleep = 1'000'000;
/// A few microseconds, after which the thread that we wait for may be in need of our core.
constexpr int spinsPerYield = 256;
/// A claim takes this fraction of what a range has left: few claims in all, and the last ones
/// small. A thread that is several times slower than the rest can still be relieved of most of its
/// range.
constexpr int32_t claimDivisor = 4;
/// A launch waits for a thread that is inside its kernel, so from there it looks at few members.
constexpr uint32_t reachInKernel = 4;

template <typename Condition>
bool spinBriefly(Condition isDone) {
  for (int spin = 0; spin < spinsPerYield; ++spin) {
    if (isDone())
      return true;
    relax();
  }
  return false;
}

} // namespace

ThreadPool::~ThreadPool() {
  stopping = true;
  announce();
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
  leastClaim.store(job.leastClaim, std::memory_order_relaxed);
  unfinished.store(tfaot_whole_launch, std::memory_order_relaxed);
  activeThreads.store(active, std::memory_order_release);
  auto boundary = [&](int64_t index) {
    return static_cast<int32_t>(index * tfaot_whole_launch / active);
  };
  for (uint32_t index = 0; index < active; ++index)
    members[index]->range.store({boundary(index), boundary(index + 1)}, std::memory_order_release);
  announce();

  work(0);
  while (!spinBriefly([&] { return unfinished.load(std::memory_order_acquire) == 0; }))
    os::yield();
}

/// Makes do with as many threads as the system gives.
void ThreadPool::start() {
  if (!members.reserve(threads))
    return;
  auto enter = [](void *argument) {
    auto *member = static_cast<Member *>(argument);
    member->pool->serve(member->index);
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

void ThreadPool::serve(uint32_t self) {
  KernelFloatMode mode;
  for (uint32_t seen = announcements; !stopping; seen = announcements) {
    work(self);
    awaitAnnouncement(seen);
  }
}

void ThreadPool::work(uint32_t self) {
  uint32_t active = activeThreads.load(std::memory_order_acquire);
  if (self >= active)
    return;
  auto claim = [](tfaot_share *share) -> int32_t {
    return static_cast<Claimant *>(share)->next(reachInKernel) ? 1 : 0;
  };
  Claimant claimant{{0, 0, claim}, this, self, active};
  while (claimant.next(active)) {
    job.kernel(job.words, job.status, workspaces.of(self), &claimant);
    // Only now, or the next job could begin while this kernel is still claiming.
    unfinished.fetch_sub(std::exchange(claimant.claimed, 0), std::memory_order_release);
  }
}

bool ThreadPool::Claimant::next(uint32_t reach) {
  for (uint32_t last = std::min(emptied + reach, active); emptied < last; ++emptied) {
    Range piece = pool->take(*pool->members[(self + emptied) % active], emptied == 0);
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
ThreadPool::Range ThreadPool::take(Member &member, bool isOwner) {
  Range range = member.range.load(std::memory_order_relaxed);
  while (range.begin < range.end) {
    int32_t least = leastClaim.load(std::memory_order_relaxed);
    int32_t left = range.end - range.begin;
    int32_t size = left < 2 * least ? left : std::max(left / claimDivisor, least);
    int32_t cut = isOwner ? range.begin + size : range.end - size;
    Range front{range.begin, cut};
    Range back{cut, range.end};
    if (member.range.compare_exchange_weak(range, isOwner ? back : front, std::memory_order_acquire,
                                           std::memory_order_relaxed))
      return isOwner ? front : back;
  }
  return {};
}

void ThreadPool::announce() {
  ++announcements;
  if (sleepers > 0)
    os::wakeAll(announcements);
}

void ThreadPool::awaitAnnouncement(uint32_t seen) {
  auto hasCome = [&] { return announcements != seen; };
  for (int64_t deadline = os::now() + nanosecondsBeforeSleep; os::now() < deadline; os::yield())
    if (spinBriefly(hasCome))
      return;
  ++sleepers;
  while (!hasCome())
    os::sleepWhileEqual(announcements, seen);
  --sleepers;
}

} // namespace tfaot::runtime::cpu
