#include "test/simulators/cuda/ptx/Warp.h"

#include "test/simulators/common/Groups.h"
#include "test/simulators/common/Violation.h"
#include "test/simulators/cuda/ptx/Facts.h"

#include <algorithm>

namespace tfaot::simulator::ptx {

std::string describeSite(const Kernel &kernel, std::string_view instruction) {
  std::string text(instruction);
  std::erase(text, '\t');
  return "kernel " + kernel.name + ", `" + text + "`";
}

static Extents coordinates(uint64_t number, Extents extents) {
  return {static_cast<uint32_t>(number % extents[0]),
          static_cast<uint32_t>(number / extents[0] % extents[1]),
          static_cast<uint32_t>(number / extents[0] / extents[1])};
}

Warp::Warp(const Launch &launch, unsigned firstThread, LocalMemory &shared, Counter *counter)
    : launch(launch), firstThread(firstThread), shared(shared), counter(counter),
      local(launch.kernel->localBytes * warpSize), localWritten(local.size()),
      rows(launch.kernel->rowCount) {
  for (auto [value, row] : launch.kernel->rowOfConstant)
    (*this)[row].fill(value);
  for (unsigned lane = 0; lane < warpSize && firstThread + lane < volume(launch.block); ++lane) {
    existing |= Mask{1} << lane;
    Extents id = coordinates(firstThread + lane, launch.block);
    for (Row axis = 0; axis < 3; ++axis) {
      (*this)[threadIdRow + axis][lane] = id[axis];
      (*this)[blockSizeRow + axis][lane] = launch.block[axis];
      (*this)[gridSizeRow + axis][lane] = launch.grid[axis];
    }
  }
}

void Warp::start(uint64_t blockNumber) {
  Extents id = coordinates(blockNumber, launch.grid);
  for (Row axis = 0; axis < 3; ++axis)
    (*this)[blockIdRow + axis].fill(id[axis]);
  std::ranges::fill(localWritten, 0);
  ready = {{0, existing}};
}

void Warp::set(Row row, const Lanes &values, Mask mask) {
  Lanes &lanes = (*this)[row];
  if (mask == ~Mask{0})
    lanes = values;
  else
    forEachLane(mask, [&](unsigned lane) { lanes[lane] = values[lane]; });
}

static void insert(std::vector<Warp::Path> &paths, Warp::Path path) {
  auto at = std::ranges::find_if(paths, [&](Warp::Path other) { return other.step <= path.step; });
  if (at != paths.end() && at->step == path.step)
    at->lanes |= path.lanes;
  else
    paths.insert(at, path);
}

void Warp::jump(Mask mask, uint32_t label) {
  end(mask);
  uint32_t target = launch.kernel->stepOfLabel[label];
  insert(ready, {target, mask});
  if (counter)
    counter->jump(target);
}

void Warp::wait(Mask mask) {
  end(mask);
  insert(waiting, {running.step, mask});
}

Mask Warp::passing(const Step &step) {
  if (step.guard == sinkRow)
    return running.lanes;
  const Lanes &guard = (*this)[step.guard];
  Mask holds = 0;
  for (unsigned lane = 0; lane < warpSize; ++lane)
    holds |= (guard[lane] & 1) << lane;
  return running.lanes & (step.guardIsNegated ? ~holds : holds);
}

void Warp::run() {
  std::span<const Step> steps = launch.kernel->steps;
  Site site([&] { return describeSite(*launch.kernel, steps[running.step - 1].text); });
  while (!ready.empty()) {
    running = ready.back();
    ready.pop_back();
    while (running.lanes && running.step < steps.size()) {
      if (!ready.empty() && ready.back().step <= running.step) {
        insert(ready, running);
        break;
      }
      if (counter)
        counter->issue(running.step);
      const Step &step = steps[running.step++];
      if (Mask mask = passing(step))
        step.run(*this, step, mask);
    }
  }
}

/// Whether the block waits at a barrier. If any of its threads does, all must, at the same one.
static bool waitsAtBarrier(const Launch &launch, std::span<const Warp> warps) {
  uint32_t barrier = 0;
  uint64_t arrived = 0;
  for (const Warp &warp : warps)
    for (Warp::Path path : warp.waitingPaths())
      if (!arrived || path.step == barrier) {
        barrier = path.step;
        arrived += std::popcount(path.lanes);
      }
  if (arrived && arrived != volume(launch.block)) {
    Site site([&] { return describeSite(*launch.kernel, launch.kernel->steps[barrier - 1].text); });
    violation("divergent barrier: %lu of %lu threads reach it", arrived, volume(launch.block));
  }
  return arrived;
}

static void runBlock(const Launch &launch, uint64_t number, std::span<Warp> warps,
                     LocalMemory &shared) {
  shared.reset();
  for (Warp &warp : warps) {
    warp.start(number);
    warp.run();
  }
  while (waitsAtBarrier(launch, warps)) {
    shared.barrier();
    for (Warp &warp : warps) {
      warp.passBarrier();
      warp.run();
    }
  }
}

void execute(const Launch &launch) {
  LaunchCounts counts(launch.kernel->steps.size(), segmentBytes);
  runGroups(volume(launch.grid), [&](GroupQueue &blocks) {
    Counter *counter = counts.addCounter();
    LocalMemory shared(launch.kernel->sharedBytes);
    std::vector<Warp> warps;
    for (unsigned first = 0; first < volume(launch.block); first += warpSize)
      warps.emplace_back(launch, first, shared, counter);
    while (std::optional<Group> block = blocks.next()) {
      if (counter)
        counter->weight = block->weight;
      runBlock(launch, block->number, warps, shared);
    }
  });
  if (counts.areWanted())
    counts.write(factsOf(launch));
}

} // namespace tfaot::simulator::ptx
