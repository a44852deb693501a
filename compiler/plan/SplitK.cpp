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

static SplitKChoice chooseSplits(prim::Nest nest, const GpuTarget &target) {
  Shape reduced = indicesOf(nest.getReduction());
  if (reduced.empty() || product(reduced).is(0))
    return {};
  const Index &length = reduced[axisToSplit(reduced)];
  SplitKChoice splits = isGemm(nest)
                            ? chooseGemmSplitK(cast<prim::ContractOp>(*nest), length, target)
                            : chooseReductionSplitK(nest, target);
  splits.count = std::min(splits.count, length.constant().value_or(splits.count));
  return splits.count > 1 ? splits : SplitKChoice();
}

static SmallVector<prim::Nest> outerNestsOf(ModuleOp module) {
  SmallVector<prim::Nest> nests;
  for (Block *block : blocksWithNests(module))
    if (!prim::isPrimitive(block->getParentOp()))
      llvm::append_range(nests, block->getOps<prim::Nest>());
  return nests;
}

static void split(prim::Nest nest, const SplitKChoice &splits) {
  Shape reduced = indicesOf(nest.getReduction());
  size_t axis = axisToSplit(reduced);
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
    for (prim::Nest nest : outerNestsOf(getOperation()))
      if (SplitKChoice splits = chooseSplits(nest, target); splits.count > 1)
        split(nest, splits);
  }

private:
  GpuTarget target;
};

} // namespace

std::vector<int64_t> tfaot::describeSplits(ModuleOp fused, const GpuTarget &target) {
  std::vector<int64_t> numbers;
  for (prim::Nest nest : outerNestsOf(fused)) {
    SplitKChoice splits = chooseSplits(nest, target);
    bool isStatic = product(indicesOf(nest.getExtents())).constant().has_value();
    numbers.insert(numbers.end(), {splits.count, isStatic ? 0 : splits.results});
  }
  return numbers;
}

std::unique_ptr<Pass> tfaot::createSplitK(const GpuTarget &target) {
  return std::make_unique<SplitK>(target);
}
