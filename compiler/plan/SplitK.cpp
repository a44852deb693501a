// Split-K, for a long reduction that has too few results to fill a GPU. With dynamic sizes, the
// host chooses between that and the unsplit nest.

#include "compiler/plan/Fusion.h"
#include "compiler/plan/PartialSums.h"
#include "compiler/plan/Passes.h"
#include "targets/gpu/ChooseSchedules.h"
#include "targets/gpu/GpuKernel.h"
#include "targets/kernel/SizeEstimates.h"

using namespace mlir;
using namespace tfaot;

/// Splitting the last axis keeps a convolution's window whole. A shorter one is not worth
/// splitting.
constexpr int64_t kMinAxisToSplit = 64;
/// A dynamic reduction that is shorter than this takes less time than a second launch.
constexpr int64_t kMinDynamicTerms = kLongDynamicReduction / 16;

static size_t axisToSplit(Indices reduced) {
  if (estimateForGpu(reduced.back()) >= kMinAxisToSplit)
    return reduced.size() - 1;
  return llvm::max_element(
             reduced,
             [](const Index &a, const Index &b) { return estimateForGpu(a) < estimateForGpu(b); }) -
         reduced.begin();
}

static void split(prim::Nest nest, const GpuTarget &target) {
  Shape reduced = indicesOf(nest.getReduction());
  if (reduced.empty() || product(reduced).is(0))
    return;
  size_t axis = axisToSplit(reduced);
  SplitKChoice splits = isGemm(nest)
                            ? chooseGemmSplitK(cast<prim::ContractOp>(*nest), reduced[axis], target)
                            : chooseReductionSplitK(nest, target);
  splits.count = std::min(splits.count, reduced[axis].constant().value_or(splits.count));
  if (splits.count <= 1)
    return;

  BuildScope scope(nest);
  // With this many times the results, the unsplit nest has half as many work-groups as the split
  // one.
  int64_t scale = splits.count / 2;
  Index results = product(indicesOf(nest.getExtents()));
  Expr pays = results <= splits.results * scale;
  if (!product(reduced).constant())
    pays = pays & (product(reduced) >= kMinDynamicTerms);
  if (pays.isTrue())
    return replaceNest(nest, buildSplitK(nest, axis, splits.count));

  auto buildUnsplit = [&] {
    Operation *whole = builder().clone(*nest);
    if (auto contraction = dyn_cast<prim::ContractOp>(whole); contraction && !results.constant())
      contraction.setSizeScale(scale);
    return whole->getResult(0);
  };
  replaceByBranch(nest, pays, [&] { return buildSplitK(nest, axis, splits.count); }, buildUnsplit);
}

namespace {

class SplitK : public PassWrapper<SplitK, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SplitK)

  explicit SplitK(const GpuTarget &target) : target(target) {}
  StringRef getArgument() const override { return "split-k"; }
  StringRef getDescription() const override {
    return "Split long reductions so that they fill a GPU";
  }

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
