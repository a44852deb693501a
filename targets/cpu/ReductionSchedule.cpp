#include "dialects/expr/Nests.h"
#include "targets/cpu/Schedules.h"
#include "targets/kernel/Reduce.h"
#include "targets/math/Vectors.h"

using namespace mlir;
using namespace tfaot;

static Expr combineLanes(prim::Combiner combiner, Expr vector) {
  while (vector.isVector()) {
    auto [low, high] = halvesOf(vector);
    vector = combine(combiner, low, high);
  }
  return vector;
}

void tfaot::schedule(prim::ReduceOp op, codegen::CpuRowReductionAttr config,
                     const CpuKernel &kernel) {
  Shape reduction = indicesOf(op.getReduction());
  Index length = reduction.pop_back_val();
  int64_t width = config.getLanes();
  int64_t vectors = config.getVectors();
  VectorAxis row(length, width, kBlockTerms * width);
  Shape blocks = joined(reduction, row.chunks());
  Expr identity = identityOf(op.getCombiner(), accumulatorType(op)).splat(width);

  kernel.forShare(indicesOf(op.getExtents()), [&](Indices parallel) {
    Exprs totals = reduceBlocks(op.getCombiner(), blocks, identity, [&](Indices block) {
      auto addVectors = [&](int64_t count) {
        return [&, count](const Index &first, const Lanes &lanes, Carried before) {
          Exprs after(before);
          for (int64_t vector : llvm::seq(count)) {
            Shape reduced = joined(block.drop_back(), first + vector * width + lanes.offset());
            Expr term = Emitter(kernel.status, lanes).terms(op, parallel, reduced)[0];
            after[vector] =
                accumulate(op.getCombiner(), after[vector], select(lanes.mask(), term, identity));
          }
          return after;
        };
      };
      Exprs sums = row.forGroups(block.back(), vectors, Exprs(vectors, identity), addVectors(1),
                                 addVectors(vectors));
      while (sums.size() > 1)
        sums.front() = combine(op.getCombiner(), sums.front(), Expr(sums.pop_back_val()));
      return sums;
    });
    Emitter(kernel.status).emitEpilogue(op, parallel, combineLanes(op.getCombiner(), totals[0]));
  });
}
