// The state of 32 threads, and the order in which they run.

#pragma once

#include "test/simulators/common/Counter.h"
#include "test/simulators/common/DeviceMemory.h"
#include "test/simulators/common/LocalMemory.h"
#include "test/simulators/cuda/ptx/Kernel.h"

#include <bit>
#include <span>

namespace tfaot::simulator::ptx {

struct Launch {
  const Kernel *kernel;
  Extents grid, block;
  std::vector<uint8_t> parameters;
};

/// Runs every block of `launch` to its end.
void execute(const Launch &launch);

/// How a violation names an instruction.
std::string describeSite(const Kernel &kernel, std::string_view instruction);

[[gnu::always_inline]] inline void forEachLane(Mask mask, auto visit) {
  for (; mask; mask &= mask - 1)
    visit(static_cast<unsigned>(std::countr_zero(mask)));
}

/// Lanes that branch apart become paths. The path at the earliest step always runs first, and so
/// catches up with the others where they meet again.
class Warp {
public:
  struct Path {
    uint32_t step;
    Mask lanes;
  };

  Warp(const Launch &launch, unsigned firstThread, LocalMemory &shared, Counter *counter);

  void start(uint64_t blockNumber);
  /// Runs until each lane has ended or waits at a barrier.
  void run();
  /// The paths that wait, each at the step after its barrier.
  std::span<const Path> waitingPaths() const { return waiting; }
  void passBarrier() { ready.swap(waiting); }

  Lanes &operator[](Row row) { return rows[row].lanes; }
  void set(Row row, const Lanes &values, Mask mask);

  void jump(Mask mask, uint32_t label);
  void wait(Mask mask);
  void end(Mask mask) { running.lanes &= ~mask; }

  const Launch &launch;
  const unsigned firstThread;
  const DeviceMemory &global = DeviceMemory::get();
  LocalMemory &shared;
  /// Null unless counts are wanted.
  Counter *const counter;
  /// The `.local` space of each lane in turn, and a 1 for each byte of it that was written.
  std::vector<uint8_t> local, localWritten;

private:
  struct alignas(64) AlignedLanes {
    Lanes lanes;
  };

  Mask passing(const Step &step);

  std::vector<AlignedLanes> rows;
  Mask existing = 0;
  Path running = {};
  /// Sorted with the earliest step last.
  std::vector<Path> ready, waiting;
};

} // namespace tfaot::simulator::ptx
