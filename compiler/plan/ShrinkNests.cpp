// Computes only what is read. Along each axis, a nest shrinks to the strided range that holds all
// that its readers want, which may in turn shrink the nests that it reads.

#include "compiler/plan/Fusion.h"
#include "compiler/plan/PartBuilder.h"
#include "compiler/plan/Passes.h"
#include "compiler/plan/Reads.h"
#include "dialects/prim/DeadOps.h"
#include "dialects/support/SimplePass.h"
#include "targets/kernel/SizeEstimates.h"

#include <numeric>

using namespace mlir;
using namespace tfaot;

/// An axis shrinks only by at least this part of it, since it then no longer merges with others.
constexpr int64_t kMinSkippedPart = 8;
/// A dynamic batch counts as large enough to be worth shrinking.
constexpr int64_t kSkippedBatch = 16;

namespace {

/// The indices from `first` to `last` that are a multiple of `step` apart. 0 means just `first`.
struct Wanted {
  Index first, last;
  int64_t step;
};

struct Kept {
  Index first, count;
  int64_t step;
};

} // namespace

static std::optional<Wanted> wantedBy(prim::ReadOp read, const Index &index) {
  std::optional<Affine> affine = Affine::of(index, *read->getParentRegion());
  if (!affine)
    return std::nullopt;
  Wanted wanted{affine->offset, affine->offset, 0};
  for (auto [step, extent] :
       llvm::zip_equal(affine->steps, allExtents(cast<prim::Nest>(read->getParentOp())))) {
    (step < 0 ? wanted.first : wanted.last) += (extent - 1) * step;
    wanted.step = std::gcd(wanted.step, step);
  }
  return wanted;
}

static std::optional<Wanted> wantedAlong(size_t axis, ArrayRef<prim::ReadOp> reads,
                                         ArrayRef<Shape> places) {
  std::optional<Wanted> all;
  for (auto [read, place] : llvm::zip_equal(reads, places)) {
    std::optional<Wanted> one = wantedBy(read, place[axis]);
    if (!one)
      return std::nullopt;
    Wanted others = all.value_or(*one);
    std::optional<int64_t> apart = (one->first - others.first).constant();
    if (!apart)
      return std::nullopt;
    all = {min(one->first, others.first), max(one->last, others.last),
           std::gcd(std::gcd(one->step, others.step), *apart)};
  }
  return all;
}

/// The range stays within the nest's own, because a read may be guarded, or follow a check of its
/// bounds that the nest precedes.
static std::optional<Kept> keptOf(const Wanted &wanted, prim::Nest nest, size_t axis) {
  if (!isKnownBefore(wanted.first, nest))
    return std::nullopt;
  Index size = Index::of(nest.getExtents()[axis]);
  // Vectors run along the last axis.
  bool isLast = axis + 1 == nest.getExtents().size();
  int64_t step = isLast ? 1 : std::max<int64_t>(wanted.step, 1);
  Index first =
      step == 1 || wanted.first.isNonNegative() ? max(wanted.first, 0) : wanted.first % step;
  Index count = ceilDiv(size - first, step);
  if (isKnownBefore(wanted.last, nest))
    count = min(count, (wanted.last - first) / step + 1);

  auto contraction = dyn_cast<prim::ContractOp>(*nest);
  if (isLast && contraction && contraction.getPacked() &&
      !(count.constant() && (first % prim::kPanelWidth).is(0)))
    return std::nullopt;
  int64_t before = estimateForTraffic(size, kSkippedBatch);
  if (before - estimateForTraffic(count, kSkippedBatch) <
      llvm::divideCeilSigned(before, kMinSkippedPart))
    return std::nullopt;
  return Kept{first, count, step};
}

static Value buildShrunk(prim::Nest nest, ArrayRef<Kept> ranges) {
  BuildScope scope(nest);
  Shape extents =
      llvm::map_to_vector<4>(ranges, [](const Kept &kept) { return asExtent(kept.count); });
  auto originalOf = [&](Indices indices) {
    Shape original;
    for (auto [kept, index] : llvm::zip_equal(ranges, indices))
      original.push_back(kept.first + index * kept.step);
    return original;
  };
  return PartBuilder().build(nest, originalOf, extents);
}

static void shrink(prim::Nest nest) {
  std::optional<SmallVector<prim::ReadOp>> reads = readsByNests(nest->getResult(0));
  // TensorFlow makes its checks on every element.
  if (nest.getDest() || !reads || hasChecks(nest))
    return;
  auto places =
      llvm::map_to_vector<2>(*reads, [](prim::ReadOp read) { return indicesUnderReshapes(read); });
  SmallVector<Kept, 4> ranges;
  bool shrinks = false;
  for (auto [axis, extent] : llvm::enumerate(nest.getExtents())) {
    std::optional<Wanted> wanted = wantedAlong(axis, *reads, places);
    std::optional<Kept> kept = wanted ? keptOf(*wanted, nest, axis) : std::nullopt;
    ranges.push_back(kept.value_or(Kept{0, Index::of(extent), 1}));
    shrinks |= kept.has_value();
  }
  if (!shrinks)
    return;

  Value shrunk = buildShrunk(nest, ranges);
  for (auto [read, place] : llvm::zip_equal(*reads, places)) {
    for (auto [kept, index] : llvm::zip_equal(ranges, place))
      index = (index - kept.first) / kept.step;
    redirect(read, shrunk, place);
    eraseDeadOps(read->getParentOp());
  }
  eraseIfUnused(nest->getResult(0));
}

static LogicalResult shrinkNests(ModuleOp module) {
  SmallVector<prim::Nest> nests;
  module.walk([&](prim::Nest nest) { nests.push_back(nest); });
  llvm::for_each(llvm::reverse(nests), shrink);
  return success();
}

std::unique_ptr<Pass> tfaot::createShrinkNests() {
  return modulePass<shrinkNests>("shrink-nests", "Compute only the elements that are read");
}
