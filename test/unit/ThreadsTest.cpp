#include "runtime/device/cpu/GrainSize.h"
#include "runtime/device/cpu/Processor.h"
#include "runtime/device/cpu/ThreadPool.h"
#include "runtime/os/linux/Cgroup.h"
#include "test/unit/Scratch.h"

#include <filesystem>
#include <fstream>
#include <latch>
#include <thread>

namespace tfaot::runtime::cpu {
namespace {

constexpr size_t workspaceBytes = 100;

ThreadPool makePool(uint32_t threads) {
  Workspaces workspaces;
  EXPECT_TRUE(workspaces.allocate(threads, workspaceBytes));
  return {threads, std::move(workspaces)};
}

/// Shares out `parts` tasks as a generated kernel does.
void runParts(ThreadPool &pool, int32_t parts, uint32_t threads,
              const std::function<void(int32_t, void *)> &body, bool isBackwards = false) {
  auto kernel = [](const int64_t *words, int32_t *, void *workspace, tfaot_share *share) {
    auto taskAt = [&](int64_t at) {
      return (words[1] * at + tfaot_whole_launch - 1) / tfaot_whole_launch;
    };
    do {
      for (int64_t task = taskAt(share->begin); task < taskAt(share->end); ++task)
        (*reinterpret_cast<decltype(&body)>(words[0]))(task, workspace);
    } while (share->end - share->begin != tfaot_whole_launch && share->claim(share));
  };
  const int64_t words[] = {reinterpret_cast<int64_t>(&body), parts};
  pool.run({kernel, words, nullptr, 256, isBackwards}, threads);
}

float halfOfSmallestNormal() {
  volatile float smallest = std::numeric_limits<float>::min();
  volatile float half = smallest / 2;
  return half;
}

TEST(ThreadPool, DoesEveryPartOnceBeforeItReturns) {
  ThreadPool pool = makePool(9);
  for (int job = 0; job < 5000; ++job) {
    std::vector<int> counts(1 + job % 23);
    runParts(
        pool, counts.size(), 1 + job % 9, [&](int32_t part, void *) { ++counts[part]; },
        job % 2 == 1);
    ASSERT_EQ(counts, std::vector<int>(counts.size(), 1)) << job;
  }
}

TEST(GrainSize, KeepsTheFasterAndFollowsAChange) {
  GrainSize grain;
  for (int64_t faster : {GrainSize::coarse, GrainSize::fine, GrainSize::coarse}) {
    int fastRuns = 0;
    for (int run = 0; run < 10'000; ++run) {
      fastRuns += grain.get() == faster ? 1 : 0;
      grain.record(1'000'000, grain.get() == faster ? 10'000 : 11'000);
    }
    EXPECT_GT(fastRuns, 9000);
  }
}

TEST(ThreadPool, GoesBackwardsWhenAsked) {
  ThreadPool pool = makePool(1);
  std::vector<int32_t> order;
  runParts(pool, 4, 1, [&](int32_t part, void *) { order.push_back(part); }, true);
  EXPECT_EQ(order, std::vector({3, 2, 1, 0}));
}

TEST(ThreadPool, WakesEveryThreadAndFlushesItsDenormals) {
  // More than the caller wakes itself.
  constexpr int threads = 7;
  ThreadPool pool = makePool(threads);
  for (int job = 0; job < 3; ++job) {
    // No part can finish until each is on a thread of its own.
    std::latch together(threads);
    std::vector<float> halves(threads);
    runParts(pool, threads, threads, [&](int32_t part, void *) {
      together.arrive_and_wait();
      halves[part] = halfOfSmallestNormal();
    });
    // The caller's mode is its own affair.
    EXPECT_EQ(std::ranges::count(halves, 0.0F), threads - 1);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

TEST(ThreadPool, GivesEachThreadAnAlignedWorkspaceOfItsOwn) {
  constexpr int threads = 3;
  ThreadPool pool = makePool(threads);
  std::latch together(threads);
  uintptr_t starts[threads];
  runParts(pool, threads, threads, [&](int32_t part, void *workspace) {
    together.arrive_and_wait();
    starts[part] = reinterpret_cast<uintptr_t>(workspace);
  });
  std::ranges::sort(starts);
  for (int thread = 0; thread < threads; ++thread) {
    EXPECT_EQ(starts[thread] % 64, 0U);
    EXPECT_TRUE(thread == 0 || starts[thread] - starts[thread - 1] >= workspaceBytes);
  }
}

TEST(ThreadPool, StealsFromAThreadThatIsHeldUp) {
  ThreadPool pool = makePool(2);
  std::latch others(7);
  std::thread::id threads[8];
  runParts(pool, 8, 2, [&](int32_t part, void *) {
    threads[part] = std::this_thread::get_id();
    part == 0 ? others.wait() : others.count_down();
  });
  EXPECT_NE(threads[1], std::this_thread::get_id());
}

/// The threads of this process that are running or ready to.
int runnableThreads() {
  int count = 0;
  for (const auto &task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string status;
    std::getline(std::ifstream(task.path() / "stat"), status);
    count += status.find(") R ") != std::string::npos ? 1 : 0;
  }
  return count;
}

TEST(ThreadPool, SleepsWhenItHasNothingToDo) {
  ThreadPool pool = makePool(4);
  runParts(pool, 4, 4, [](int32_t, void *) {});
  // Only workers that never sleep take this long.
  for (int tries = 0; runnableThreads() > 1; ++tries) {
    ASSERT_LT(tries, 60'000);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

TEST(ThreadPool, WakesACallerThatSleptWhileAWorkerWasHeldUp) {
  ThreadPool pool = makePool(2);
  std::latch together(2);
  bool isDone = false;
  runParts(pool, 2, 2, [&](int32_t part, void *) {
    together.arrive_and_wait();
    if (part == 0)
      return;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    isDone = true;
  });
  EXPECT_TRUE(isDone);
}

TEST(ThreadPool, SharesTheMachineWithOtherPools) {
  std::array<std::jthread, 3> callers;
  for (std::jthread &caller : callers)
    caller = std::jthread([] {
      ThreadPool pool = makePool(3);
      for (int job = 0; job < 1000; ++job) {
        std::vector<int> counts(40);
        runParts(pool, counts.size(), 3, [&](int32_t part, void *) { ++counts[part]; });
        ASSERT_EQ(counts, std::vector<int>(counts.size(), 1));
      }
    });
}

TEST(KernelFloatMode, EndsWithItsScope) {
  float inside = 1;
  {
    KernelFloatMode mode;
    inside = halfOfSmallestNormal();
  }
  EXPECT_EQ(inside, 0);
  EXPECT_GT(halfOfSmallestNormal(), 0);
}

using Cgroup = test::ScratchTest;

TEST_F(Cgroup, TakesTheTightestAncestorRoundedUp) {
  test::writeFile("self", "0::/a/b\n");
  test::writeFile("root/a/b/cpu.max", "max 100000\n");
  EXPECT_EQ(os::cgroupCoreQuota("self", "root"), SIZE_MAX);
  test::writeFile("root/cpu.max", "800000 100000\n");
  EXPECT_EQ(os::cgroupCoreQuota("self", "root"), 8U);
  test::writeFile("root/a/cpu.max", "250000 100000\n");
  EXPECT_EQ(os::cgroupCoreQuota("self", "root"), 3U);
}

TEST_F(Cgroup, ReadsVersionOne) {
  test::writeFile("self", "3:cpuset:/other\n2:cpuacct,cpu:/a\n");
  for (auto [group, quota] : {std::pair{"", "-1"}, {"a", "200000"}, {"other", "100000"}}) {
    test::writeFile(std::string("root/cpu/") + group + "/cpu.cfs_quota_us", quota);
    test::writeFile(std::string("root/cpu/") + group + "/cpu.cfs_period_us", "100000\n");
  }
  EXPECT_EQ(os::cgroupCoreQuota("self", "root"), 2U);
  EXPECT_EQ(os::cgroupCoreQuota("absent", "root"), SIZE_MAX);
}

} // namespace
} // namespace tfaot::runtime::cpu
