// Split-K for a CPU. Threads share a nest's results, so one that has few gains a new first axis.
// The results of one split also find its terms in the cache.

#include "compiler/plan/Fusion.h"
#include "compiler/plan/Outliner.h"
#include "compiler/plan/PartialSums.h"
#include "compiler/plan/Passes.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

/// A second launch takes less time than a hundredth of this work.
constexpr int64_t kMinSplitWork = 1 << 20;
constexpr int64_t kMaxSplitResults = 1024;
/// For the lanes and the accumulators of one result.
constexpr int64_t kMinTermsPerSplit = 256;
constexpr int64_t kMinSplits = 4, kMaxSplits = 64;

static void splitIfLong(prim::Nest nest) {
  std::optional<SmallVector<int64_t>> reduced = constantsOf(indicesOf(nest.getReduction()));
  std::optional<int64_t> results = product(indicesOf(nest.getExtents())).constant();
  auto contraction = dyn_cast<prim::ContractOp>(*nest);
  if (!reduced || !results || *results > kMaxSplitResults || hasChecks(nest) ||
      (contraction && contraction.getPacked()) || workOf(nest).constant() < kMinSplitWork)
    return;
  int64_t terms = llvm::product_of(*reduced);
  const int64_t *axis = llvm::find_if(*reduced, [](int64_t size) { return size >= kMinSplits; });
  if (axis == reduced->end() || terms < *results)
    return;
  int64_t most = std::min({kMaxSplits, *axis, terms / kMinTermsPerSplit});
  int64_t splits = most;
  while (splits >= kMinSplits && *axis % splits != 0)
    --splits;
  // Uneven splits test each term, which only a plain reduction can afford.
  if (splits < kMinSplits && !contraction && *results < kMinSplits)
    splits = most;
  if (splits < kMinSplits)
    return;
  BuildScope scope(nest);
  replaceNest(nest, buildSplitK(nest, axis - reduced->begin(), splits));
}

static LogicalResult splitLongSums(ModuleOp module) {
  for (Block *block : blocksWithNests(module))
    if (!prim::isPrimitive(block->getParentOp()))
      llvm::for_each(llvm::to_vector(block->getOps<prim::Nest>()), splitIfLong);
  return success();
}

std::unique_ptr<Pass> tfaot::createSplitLongSums() {
  return modulePass<splitLongSums>("split-long-sums", "Share long reductions among threads");
}
