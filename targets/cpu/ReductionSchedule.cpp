#include "dialects/expr/Nests.h"
#include "targets/cpu/Schedules.h"
#include "targets/kernel/Reduce.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tfaot;

/// Roughly what each term costs if `index`, an argument of the body, is the one to vectorize.
static double costAlong(prim::ReduceOp op, Value index, Value extent, const CpuKernel &kernel) {
  int64_t maximum = kernel.target.vectorBytes / static_cast<int64_t>(sizeof(float));
  double lanes = static_cast<double>(
      std::clamp<int64_t>(Expr(extent).constant().value_or(maximum), 1, maximum));
  double cost = 1 / lanes;
  for (auto read : op.getBody().getOps<prim::ReadOp>()) {
    std::optional<Index> stride = positionOf(read).strideOf(index);
    bool isGather = !stride || stride->constant().value_or(2) > 1;
    cost += isGather ? 1 : 1 / lanes;
  }
  return cost;
}

void tfaot::scheduleReduction(prim::ReduceOp op, const CpuKernel &kernel) {
  Block &body = op.getBody().front();
  Value lastParallel = body.getArgument(op.getExtents().size() - 1);
  if (costAlong(op, body.getArguments().back(), op.getReduction().back(), kernel) <
      costAlong(op, lastParallel, op.getExtents().back(), kernel))
    scheduleRowReduction(op, kernel);
  else
    scheduleWindow(op, kernel);
}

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

void tfaot::scheduleRowReduction(prim::ReduceOp op, const CpuKernel &kernel) {
  Shape reduction = indicesOf(op.getReduction());
  Index length = reduction.pop_back_val();
  int64_t width = kernel.lanesFor(accumulatorType(op), length);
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
