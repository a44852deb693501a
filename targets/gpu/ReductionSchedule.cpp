// Long reductions, and GEMV. Each slice of a work-group reduces its share of the terms. A tree
// reduction of fixed shape then combines the slices in shared memory, so every run rounds alike. A
// work-item loads a vec4 at a time: of terms if those are contiguous, and otherwise of outputs.

#include "dialects/expr/Nests.h"
#include "targets/gpu/Patches.h"
#include "targets/gpu/Schedules.h"
#include "targets/gpu/SharedMemory.h"
#include "targets/kernel/Reduce.h"

using namespace mlir;
using namespace tfaot;

/// The totals that an item combines between two barriers.
constexpr int64_t kFanIn = 8;

namespace {

class ReductionSchedule {
public:
  ReductionSchedule(const Patches &patches, codegen::GpuReductionAttr config, Emitter &emitter)
      : patches(patches), config(config), emitter(emitter), item(itemNumber(groupSize())),
        slice(config.getAdjacentSlices() ? item % config.getSlices() : item / config.getPatches()),
        memory("totals", accumulatorType(patches.nest), groupSize() * patches.size()) {}

  int64_t groupSize() const { return config.getPatches() * config.getSlices(); }
  void emitTile(Indices tile) const;

private:
  Exprs reduceSlice(const Points &points) const;
  Exprs combineSlices(Exprs totals) const;

  const Patches &patches;
  codegen::GpuReductionAttr config;
  Emitter &emitter;
  Index item, slice;
  SharedArray memory;
};

} // namespace

Launch tfaot::schedule(prim::Nest nest, codegen::GpuReductionAttr config, const GpuKernel &kernel) {
  Patches patches(nest, config.getLanes());
  ReductionSchedule reduction(patches, config, kernel.emitter);
  kernel.forTiles({patches.lines(), ceilDiv(patches.perLine(), config.getPatches())},
                  /*usesSharedMemory=*/true, [&](Indices tile) { reduction.emitTile(tile); });
  return patches.launch(reduction.groupSize(), config.getPatches());
}

void ReductionSchedule::emitTile(Indices tile) const {
  TiledAxis line{patches.perLine(), config.getPatches()};
  Index number =
      tile[1] * config.getPatches() +
      (config.getAdjacentSlices() ? item / config.getSlices() : item % config.getPatches());
  Points points = patches.pointsOf(tile[0], line.clamp(number));
  Exprs totals = combineSlices(reduceSlice(points));
  Expr isFirst = slice == 0;
  ifThen(isFirst & line.contains(number), [&] {
    for (auto [point, total] : llvm::zip_equal(points, totals))
      emitter.emitEpilogue(patches.nest, point, total);
  });
}

/// Combines the runs `slice`, `slice + slices` and so on.
Exprs ReductionSchedule::reduceSlice(const Points &points) const {
  Shape runs = indicesOf(patches.nest.getReduction());
  runs.back() = runs.back() / config.getRun();
  Index steps = ceilDiv(product(runs) - slice, config.getSlices());
  return reduceTerms(patches.combiner, steps, patches.identities(),
                     [&](Indices step, Carried sofar) {
                       Shape term = delinearize(step[0] * config.getSlices() + slice, runs);
                       term.back() = term.back() * config.getRun();
                       Exprs totals(sofar);
                       for (int64_t lane = 0; lane < config.getRun(); ++lane, term.back() += 1)
                         totals = patches.accumulate(emitter, points, term, totals);
                       return totals;
                     });
}

/// The result is that of the items that have the first slice.
Exprs ReductionSchedule::combineSlices(Exprs totals) const {
  int64_t lanes = patches.size();
  int64_t stride = config.getAdjacentSlices() ? 1 : config.getPatches();
  for (int64_t before = config.getSlices(); before > 1;) {
    int64_t after = std::max<int64_t>(before / kFanIn, 1);
    ifThen(slice < before, [&] { memory.store(item * lanes, vectorOf(totals)); });
    barrier();
    auto gather = [&] {
      Exprs combined = totals;
      for (int64_t other = after; other < before; other += after) {
        Expr vec = memory.load((item + other * stride) * lanes, lanes);
        for (auto [lane, total] : llvm::enumerate(combined))
          total = combine(patches.combiner, total, laneOf(vec, lane));
      }
      return combined;
    };
    totals = ifElse(slice < after, gather, [&] { return totals; });
    before = after;
  }
  return totals;
}
