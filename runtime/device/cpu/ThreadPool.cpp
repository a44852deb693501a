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
  if (active <= 1) {
    newJob.kernel(newJob.words, newJob.status, 0, 1);
    return;
  }

  job = newJob;
  unfinishedParts.store(job.parts, std::memory_order_relaxed);
  activeThreads.store(active, std::memory_order_release);
  auto boundary = [&](int64_t index) { return static_cast<int32_t>(index * job.parts / active); };
  for (uint32_t index = 0; index < active; ++index)
    members[index]->range.store({boundary(index), boundary(index + 1)}, std::memory_order_release);
  announce();

  work(0);
  while (!spinBriefly([&] { return unfinishedParts.load(std::memory_order_acquire) == 0; }))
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
  int32_t done = 0;
  for (uint32_t step = 0; step < active; ++step)
    done += drain(*members[(self + step) % active], step == 0);
  if (done > 0)
    unfinishedParts.fetch_sub(done, std::memory_order_release);
}

/// Does parts until the member has none left, and counts them. A thief works from the far end.
int32_t ThreadPool::drain(Member &member, bool isOwner) const {
  int32_t done = 0;
  Range range = member.range.load(std::memory_order_relaxed);
  while (range.begin < range.end) {
    Range rest = range;
    int32_t part = isOwner ? rest.begin++ : --rest.end;
    if (!member.range.compare_exchange_weak(range, rest, std::memory_order_acquire,
                                            std::memory_order_relaxed))
      continue;
    job.kernel(job.words, job.status, part, job.parts);
    ++done;
    range = rest;
  }
  return done;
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
