// A map or a reduction whose last axis is much shorter than a vector. A few vectors cover a whole
// number of pixels, so each lane's pixel and channel are constants.

#include "dialects/expr/Nests.h"
#include "targets/cpu/Schedules.h"
#include "targets/kernel/Reduce.h"

#include <numeric>

using namespace mlir;
using namespace tfaot;

static void emitPoints(prim::Nest nest, ArrayRef<Shape> points, Emitter emitter) {
  Exprs totals(points.size());
  if (auto op = dyn_cast<prim::ReduceOp>(*nest)) {
    prim::Combiner combiner = op.getCombiner();
    llvm::fill(totals, identityOf(combiner, accumulatorType(op)).splat(emitter.getLanes().count()));
    totals =
        reduceTerms(combiner, indicesOf(op.getReduction()), totals, [&](Indices k, Carried sofar) {
          Exprs next;
          for (auto [point, total] : llvm::zip_equal(points, sofar))
            next.push_back(accumulate(combiner, total, emitter.terms(nest, point, k)[0]));
          return next;
        });
  }
  for (auto [point, total] : llvm::zip_equal(points, totals))
    emitter.emitEpilogue(nest, point, total);
}

void tfaot::schedule(prim::Nest nest, codegen::CpuNarrowAttr config, const CpuKernel &kernel) {
  Shape tasks = indicesOf(nest.getExtents());
  int64_t lanes = config.getLanes();
  int64_t channels = tasks.pop_back_val().constantTerm();
  int64_t elements = std::lcm(lanes, channels);
  int64_t pixels = elements / channels;
  int64_t groupsPerChunk = llvm::divideCeilSigned(config.getChunk(), elements);
  Index width = tasks.back();
  tasks.back() = ceilDiv(width, groupsPerChunk * pixels);

  kernel.forShare(tasks, [&](Indices task) {
    auto pointAt = [&](const Index &pixel, const Index &element) {
      return joined(task.drop_back(), {pixel + element / channels, element % channels});
    };
    Index begin = task.back() * groupsPerChunk;
    forRange(begin, min(begin + groupsPerChunk, width / pixels), [&](const Index &group) {
      Lanes whole(lanes);
      auto points = llvm::map_to_vector(llvm::seq(elements / lanes), [&](int64_t vector) {
        return pointAt(group * pixels, vector * lanes + whole.offset());
      });
      emitPoints(nest, points, Emitter(kernel.status, whole));
    });
    ifThen((width % pixels > 0) & (task.back() == tasks.back() - 1), [&] {
      Lanes own = Lanes(static_cast<int64_t>(llvm::PowerOf2Ceil(channels))).limitedTo(channels);
      forRange(width / pixels * pixels, width, [&](const Index &pixel) {
        emitPoints(nest, joined(task.drop_back(), {pixel, own.offset()}),
                   Emitter(kernel.status, own));
      });
    });
  });
}
