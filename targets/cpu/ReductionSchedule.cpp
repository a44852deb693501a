#include "dialects/expr/Nests.h"
#include "targets/cpu/Schedules.h"
#include "targets/kernel/Reduce.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tfaot;

static Expr combineLanes(prim::Combiner combiner, Expr vector) {
  if (!vector.isVector())
    return vector;
  for (int64_t half = vector.lanes() / 2; half >= 1; half /= 2) {
    auto slice = [&](int64_t first) -> Expr {
      auto lanes = llvm::to_vector(llvm::seq(first, first + half));
      return create<vector::ShuffleOp>(vector.value(), vector.value(), lanes).getResult();
    };
    Expr low = slice(0);
    vector = combine(combiner, low, slice(half));
  }
  return create<vector::ExtractOp>(vector.value(), 0).getResult();
}

void tfaot::schedule(prim::ReduceOp op, codegen::CpuRowReductionAttr config,
                     const CpuKernel &kernel) {
  Shape reduction = indicesOf(op.getReduction());
  Index length = reduction.pop_back_val();
  int64_t width = config.getLanes();
  VectorAxis row(length, width, kBlockTerms * width);
  Shape blocks = joined(reduction, row.chunks());
  Expr identity = identityOf(op.getCombiner(), accumulatorType(op)).splat(width);

  kernel.forShare(indicesOf(op.getExtents()), [&](Indices parallel) {
    Exprs totals = reduceBlocks(op.getCombiner(), blocks, identity, [&](Indices block) {
      return row.forVectors(
          block.back(), identity, [&](const Index &first, const Lanes &lanes, Carried total) {
            Shape reduced = joined(block.drop_back(), first + lanes.offset());
            Expr term = Emitter(kernel.status, lanes).terms(op, parallel, reduced)[0];
            return Exprs{
                accumulate(op.getCombiner(), total[0], select(lanes.mask(), term, identity))};
          });
    });
    Emitter(kernel.status).emitEpilogue(op, parallel, combineLanes(op.getCombiner(), totals[0]));
  });
}
