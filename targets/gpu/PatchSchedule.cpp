// Maps, and windows as in pooling or a depthwise convolution. An item takes a vec4 of channels for
// each of a few neighbouring pixels, which share their loads.

#include "dialects/expr/Nests.h"
#include "targets/gpu/Patches.h"
#include "targets/gpu/Schedules.h"
#include "targets/kernel/Reduce.h"

using namespace mlir;
using namespace tfaot;

/// Each unrolled term is a copy of the fused formula. This covers a 3 x 3 window, or a row of a
/// larger one.
constexpr int64_t kMaxUnrolledTerms = 12;
/// The pixels of a patch. More would take registers from the loads that are in flight.
constexpr int64_t kMaxPixels = 4;
/// Each compute unit should have this many waves, to hide the latency of memory.
constexpr int64_t kMinWaves = 4;

/// Whether a pixel reads what its neighbour does at a later tap.
static bool hasOverlappingWindows(prim::Nest nest) {
  size_t rank = nest.getExtents().size();
  if (rank < 2 || !isa<prim::ReduceOp>(*nest))
    return false;
  Region &body = nest.getBody();
  return llvm::any_of(body.getOps<prim::ReadOp>(), [&](prim::ReadOp read) {
    std::optional<Index> pixel = positionOf(read).strideOf(body.getArgument(rank - 2));
    std::optional<Index> tap = positionOf(read).strideOf(body.getArguments().back());
    return pixel && tap && !pixel->is(0) && (pixel->is(*tap) || pixel->is(*tap * 2));
  });
}

static Patches choosePatches(prim::Nest nest, const GpuTarget &target) {
  auto fillsDevice = [&](const Patches &patches, int64_t waves) {
    return patches.likelyCount() >= target.computeUnits * target.waveSize * waves;
  };
  Patches best(nest);
  Patches wide = best;
  wide.widen();
  if (wide.size() == 1 || target.registers <= kLeanRegisters || !fillsDevice(wide, 1))
    return best;
  best = wide;
  for (int64_t pixels = 2; pixels <= kMaxPixels && hasOverlappingWindows(nest); ++pixels) {
    if (!(indicesOf(nest.getExtents()).end()[-2] % pixels).is(0))
      continue;
    wide.stretch(pixels);
    if (fillsDevice(wide, kMinWaves))
      best = wide;
  }
  return best;
}

static Exprs reduceWindows(const Patches &patches, const Points &points, Emitter &emitter) {
  Shape reduced = indicesOf(patches.nest.getReduction());
  Indices looped = reduced;
  int64_t copies = 1;
  while (!looped.empty() && looped.back().constant() &&
         copies * looped.back().constantTerm() <= kMaxUnrolledTerms)
    copies *= looped.consume_back().constantTerm();
  Indices unrolled = Indices(reduced).drop_front(looped.size());

  auto addTerms = [&](Indices outer, Carried before) {
    Exprs totals(before);
    for (int64_t copy = 0; copy < copies; ++copy)
      totals =
          patches.accumulate(emitter, points, joined(outer, delinearize(copy, unrolled)), totals);
    return totals;
  };
  return reduceTerms(patches.combiner, looped, patches.identities(), addTerms);
}

Launch schedules::patches(prim::Nest nest, const GpuKernel &kernel) {
  const GpuTarget &target = kernel.target;
  Patches patches = choosePatches(nest, target);
  int64_t share = std::max(patches.likelyCount() / (2 * target.computeUnits), target.waveSize);
  int64_t groupSize = kernel.isMember
                          ? target.groupSize
                          : coverOf(patches.perLine(), coverOf(share, target.groupSize));
  TiledAxis line{patches.perLine(), groupSize};
  kernel.forTiles({patches.lines(), line.tiles()}, /*usesSharedMemory=*/false, [&](Indices tile) {
    Index number = tile[1] * groupSize + itemNumber(groupSize);
    ifThen(line.contains(number), [&] {
      Points points = patches.pointsOf(tile[0], number);
      Exprs totals = isa<prim::MapOp>(*nest) ? Exprs(points.size())
                                             : reduceWindows(patches, points, kernel.emitter);
      for (auto [point, total] : llvm::zip_equal(points, totals))
        kernel.emitter.emitEpilogue(nest, point, total);
    });
  });
  return patches.launch(groupSize, groupSize);
}
