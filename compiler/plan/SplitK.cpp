// Where a long sum has too few results to fill a GPU, its terms are cut into parts. One nest sums
// each part, and a second adds those up in a fixed order, so that no atomics are needed and every
// run gives the same bits. With dynamic sizes, the host chooses between that and the whole sum.

#include "compiler/plan/Fusion.h"
#include "compiler/plan/Passes.h"
#include "targets/gpu/ChooseSchedules.h"
#include "targets/gpu/GpuKernel.h"
#include "targets/kernel/SizeEstimates.h"

using namespace mlir;
using namespace tfaot;

/// Parts of the last axis keep a convolution's window whole. With fewer terms than this it has too
/// few to give.
constexpr int64_t kMinAxisToSplit = 64;
/// A dynamic number of terms below this is summed sooner than a second launch starts.
constexpr int64_t kMinDynamicTerms = kLongDynamicReduction / 16;

static size_t axisToSplit(Indices reduced) {
  if (estimateForGpu(reduced.back()) >= kMinAxisToSplit)
    return reduced.size() - 1;
  return llvm::max_element(
             reduced,
             [](const Index &a, const Index &b) { return estimateForGpu(a) < estimateForGpu(b); }) -
         reduced.begin();
}

static prim::Combiner combinerOf(prim::Nest nest) {
  auto reduce = dyn_cast<prim::ReduceOp>(*nest);
  return reduce ? reduce.getCombiner() : prim::Combiner::Add;
}

/// The parts are a new first axis. Terms past the end, in the last parts, change nothing.
static Tensor buildPartialSums(prim::Nest nest, size_t axis, int64_t parts) {
  Shape reduced = indicesOf(nest.getReduction());
  Index whole = reduced[axis];
  reduced[axis] = asExtent(ceilDiv(whole, parts));
  TiledAxis terms{whole, parts};
  prim::Nest first =
      beginNestLike(nest, joined(Index(parts), indicesOf(nest.getExtents())), reduced, {});
  if (auto contraction = dyn_cast<prim::ContractOp>(*first); contraction && !(whole % parts).is(0))
    contraction.setPacked(false);
  buildBody(first, [&](Indices parallel, Indices own) {
    Index position = parallel.front() * reduced[axis] + own[axis];
    Shape term(own);
    term[axis] = terms.clamp(position);
    Exprs values = Replay(nest.getBody(), joined(parallel.drop_front(), term)).terms();
    for (Expr &value : values)
      value = select(terms.contains(position), value, identityOf(combinerOf(nest), value.type()));
    return values;
  });
  buildEpilogue(first, [](Indices, const Expr &total) { return Placed{total}; });
  return Tensor(first->getResult(0));
}

static Value buildSplitK(prim::Nest nest, size_t axis, int64_t parts) {
  Tensor sums = buildPartialSums(nest, axis, parts);
  auto second =
      beginNest<prim::ReduceOp>(indicesOf(nest.getExtents()), Index(parts), nest.getDest());
  second.setCombiner(combinerOf(nest));
  buildBody(second,
            [&](Indices parallel, Indices part) { return Exprs{sums(joined(part, parallel))}; });
  buildEpilogue(second, [&](Indices parallel, const Expr &total) {
    return Replay(nest.getEpilogue(), parallel, total).result();
  });
  return second;
}

static void split(prim::Nest nest, const GpuTarget &target) {
  Shape reduced = indicesOf(nest.getReduction());
  if (reduced.empty() || product(reduced).is(0))
    return;
  size_t axis = axisToSplit(reduced);
  SplitKChoice parts = isGemm(nest)
                           ? chooseGemmSplitK(cast<prim::ContractOp>(*nest), reduced[axis], target)
                           : chooseReductionSplitK(nest, target);
  parts.count = std::min(parts.count, reduced[axis].constant().value_or(parts.count));
  if (parts.count <= 1)
    return;

  BuildScope scope(nest);
  // With this many times the results, the whole sum has half the groups that the parts had.
  int64_t scale = parts.count / 2;
  Index results = product(indicesOf(nest.getExtents()));
  Expr pays = results <= parts.results * scale;
  if (!product(reduced).constant())
    pays = pays & (product(reduced) >= kMinDynamicTerms);
  if (pays.isTrue())
    return replaceNest(nest, buildSplitK(nest, axis, parts.count));

  auto sumWhole = [&] {
    Operation *whole = builder().clone(*nest);
    if (auto contraction = dyn_cast<prim::ContractOp>(whole); contraction && !results.constant())
      contraction.setSizeScale(scale);
    return whole->getResult(0);
  };
  replaceByBranch(nest, pays, [&] { return buildSplitK(nest, axis, parts.count); }, sumWhole);
}

namespace {

class SplitK : public PassWrapper<SplitK, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SplitK)

  explicit SplitK(const GpuTarget &target) : target(target) {}
  StringRef getArgument() const override { return "split-k"; }
  StringRef getDescription() const override { return "Cut long sums into parts that fill a GPU"; }

  void runOnOperation() override {
    for (Block *block : blocksWithNests(getOperation()))
      if (!prim::isPrimitive(block->getParentOp()))
        for (prim::Nest nest : llvm::to_vector(block->getOps<prim::Nest>()))
          split(nest, target);
  }

private:
  GpuTarget target;
};

} // namespace

std::unique_ptr<Pass> tfaot::createSplitK(const GpuTarget &target) {
  return std::make_unique<SplitK>(target);
}
