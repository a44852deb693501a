// Maps, and windows as in pooling or a depthwise convolution. An item takes a vec4 of channels for
// each of a few neighbouring pixels, which share their loads.

#include "dialects/expr/Nests.h"
#include "targets/gpu/Patches.h"
#include "targets/gpu/Schedules.h"
#include "targets/kernel/Reduce.h"

using namespace mlir;
using namespace tfaot;

static Exprs reduceWindows(const Patches &patches, const Points &points, int64_t unrolledAxes,
                           Emitter &emitter) {
  Shape looped = indicesOf(patches.nest.getReduction().drop_back(unrolledAxes));
  Shape unrolled = indicesOf(patches.nest.getReduction().take_back(unrolledAxes));
  int64_t copies = product(unrolled).constantTerm();
  auto addTerms = [&](Indices outer, Carried before) {
    Exprs totals(before);
    for (int64_t copy = 0; copy < copies; ++copy)
      totals =
          patches.accumulate(emitter, points, joined(outer, delinearize(copy, unrolled)), totals);
    return totals;
  };
  return reduceTerms(patches.combiner, looped, patches.identities(), addTerms);
}

Launch tfaot::schedule(prim::Nest nest, codegen::GpuPatchAttr config, const GpuKernel &kernel) {
  Patches patches(nest, config.getLanes(), config.getPixels());
  int64_t groupSize = config.getGroupSize();
  TiledAxis line{patches.perLine(), groupSize};
  kernel.forTiles({patches.lines(), line.tiles()}, /*usesSharedMemory=*/false, [&](Indices tile) {
    Index number = tile[1] * groupSize + itemNumber(groupSize);
    ifThen(line.contains(number), [&] {
      Points points = patches.pointsOf(tile[0], number);
      Exprs totals = isa<prim::MapOp>(*nest)
                         ? Exprs(points.size())
                         : reduceWindows(patches, points, config.getUnrolledAxes(), kernel.emitter);
      for (auto [point, total] : llvm::zip_equal(points, totals))
        kernel.emitter.emitEpilogue(nest, point, total);
    });
  });
  return patches.launch(groupSize, groupSize);
}
