// GEMV, a contraction with one row: a recurrent cell or a dense layer at batch 1. Each weight is
// used once, so the speed is that of the cache that holds them, and nothing is gained by copying.
//
//   for each strip of columns         threads share these, and get the same ones in every launch
//     for each k                      acc[k % chains][vector] += left[k] * right[k][vector]
//     run the epilogue

#include "dialects/expr/Nests.h"
#include "dialects/expr/Sums.h"
#include "targets/cpu/Strip.h"

using namespace mlir;
using namespace tfaot;

namespace {

class GemvSchedule {
public:
  GemvSchedule(prim::ContractOp op, codegen::CpuGemvAttr config, const CpuKernel &kernel)
      : op(op), kernel(kernel), axes(op), element(accumulatorType(op)),
        tile{config.getLanes(), config.getVectors(), 1}, chains(config.getChains()) {}
  void emit() const;

private:
  Exprs multiplyStrip(const Index &batch, const Strip &strip) const;

  prim::ContractOp op;
  const CpuKernel &kernel;
  ContractionAxes axes;
  Type element;
  Microkernel tile;
  int64_t chains;
};

} // namespace

void GemvSchedule::emit() const {
  Pointer totals = kernel.scratch(element, tile.columns());
  Shape tasks{product(axes.batchShape), ceilDiv(axes.columns, tile.columns())};
  kernel.forShare(tasks, [&](Indices task) {
    Strip strip(tile, axes.columns, task[1]);
    tile.store(multiplyStrip(task[0], strip), totals);
    auto onlyRow = [&](const Index &) { return axes.indicesAt(task[0], 0, 0); };
    strip.emitEpilogue(op, kernel, 1, onlyRow, totals);
  });
}

Exprs GemvSchedule::multiplyStrip(const Index &batch, const Strip &strip) const {
  int64_t vectors = tile.vectors;
  auto addTerm = [&](Indices reduced, int64_t chain, Exprs &accumulators) {
    Expr left = Emitter(kernel.status).operand(op, 0, axes.indicesAt(batch, 0, 0), reduced);
    for (int64_t vector : llvm::seq(vectors)) {
      Expr &sum = accumulators[(chain * vectors) + vector];
      sum = mulAdd(left.splat(tile.lanes), strip.rightAt(op, kernel, batch, vector, reduced), sum);
    }
  };

  Shape taps = indicesOf(prim::ContractOp(op).getReduction());
  Index depth = taps.pop_back_val();
  Exprs zeros(chains * vectors, Expr(0).to(element).splat(tile.lanes));
  Exprs all = sumTerms(joined(taps, depth / chains), zeros, [&](Indices group, Carried before) {
    Exprs accumulators(before);
    for (int64_t chain : llvm::seq(chains))
      addTerm(joined(group.drop_back(), group.back() * chains + chain), chain, accumulators);
    return accumulators;
  });
  zeros.truncate(vectors);
  if (!(depth % chains).is(0))
    all.append(sumTerms(joined(taps, depth % chains), zeros, [&](Indices rest, Carried before) {
      Exprs accumulators(before);
      addTerm(joined(rest.drop_back(), depth / chains * chains + rest.back()), 0, accumulators);
      return accumulators;
    }));
  for (int64_t sum = std::ssize(all) - 1; sum >= vectors; --sum)
    all[sum - vectors] = all[sum - vectors] + all[sum];
  all.truncate(vectors);
  return all;
}

void tfaot::schedule(prim::ContractOp op, codegen::CpuGemvAttr config, const CpuKernel &kernel) {
  GemvSchedule(op, config, kernel).emit();
}
