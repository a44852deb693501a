// Long reductions, and products of a matrix and a vector. The terms are dealt out in slices, whose
// totals meet in a tree of fixed shape, so that every run rounds alike. An item loads a vec4 at a
// time: of terms where those are neighbours in memory, and otherwise of outputs.

#include "dialects/expr/Nests.h"
#include "targets/gpu/Accesses.h"
#include "targets/gpu/Patches.h"
#include "targets/gpu/Schedules.h"
#include "targets/gpu/SharedMemory.h"
#include "targets/kernel/Kernel.h"
#include "targets/kernel/Reduce.h"

using namespace mlir;
using namespace tfaot;

/// With fewer terms than this, the tree costs more than it saves.
constexpr int64_t kMinSlicedTerms = 32;
/// The same where loads coalesce without slices, and the outputs may well be many: up to 11 x 11.
constexpr int64_t kMaxWindowElements = 128;
/// A slice's loads should outweigh its share of the tree.
constexpr int64_t kMinLoadsPerSlice = 2;
/// Elements that are loaded side by side: a cache line of floats.
constexpr int64_t kCoalescedElements = 16;
/// The totals that an item combines between two barriers.
constexpr int64_t kFanIn = 8;
/// An item's terms, in each part, that take as long as the launch that combines the parts.
constexpr int64_t kTermsPerLaunch = 64;

namespace {

/// How a group's items are shared out: `slices` of them for each of `patches`.
struct Split {
  int64_t patches, slices;
  /// Whether neighbouring items work on one patch, or on neighbouring ones.
  bool slicesAreAdjacent;
  /// The neighbouring terms that a slice takes at once.
  int64_t run;

  int64_t groupSize() const { return patches * slices; }
};

class SliceSchedule {
public:
  SliceSchedule(const Patches &patches, const Split &split, Emitter &emitter)
      : patches(patches), split(split), emitter(emitter), item(itemNumber(split.groupSize())),
        slice(split.slicesAreAdjacent ? item % split.slices : item / split.patches),
        memory("totals", accumulatorType(patches.nest), split.groupSize() * patches.size()) {}

  void emitTile(Indices tile) const;

private:
  Exprs reduceSlice(const Points &points) const;
  Exprs combineSlices(Exprs totals) const;

  const Patches &patches;
  Split split;
  Emitter &emitter;
  Index item, slice;
  SharedArray memory;
};

} // namespace

/// Of a contraction's two operands, the matrix counts.
static Run runOfTerms(const Patches &patches) {
  prim::Nest nest = patches.nest;
  bool isRight = isa<prim::ContractOp>(*nest) && !patches.runsDownRows;
  return runOfTerm(nest, isRight ? 1 : 0, nest.getBody().getNumArguments() - 1);
}

static Split chooseSplit(Patches &patches, const GpuKernel &kernel) {
  const GpuTarget &target = kernel.target;
  Index terms = product(indicesOf(patches.nest.getReduction()));
  auto isShorterThan = [&](int64_t limit) { return terms.constant().value_or(limit) < limit; };
  Run run = runOfTerms(patches);
  bool isContiguous = run != Run::None;
  std::optional<int64_t> points = (patches.lines() * patches.perLine()).constant();
  bool fillsDevice = points ? *points >= target.computeUnits * target.groupSize
                            : isShorterThan(kMaxWindowElements);
  if (isShorterThan(kMinSlicedTerms) || (fillsDevice && !isContiguous))
    return {.slices = 1};

  if (!isContiguous)
    patches.widen();
  Split split{.slicesAreAdjacent = isContiguous, .run = run == Run::Wide ? kVec4 : 1};
  if (kernel.isMember) {
    int64_t minSlices = isContiguous ? kCoalescedElements / split.run : 2;
    split.patches = coverOf(patches.perLine(), target.groupSize / minSlices);
    split.slices = target.groupSize / split.patches;
    return split;
  }
  int64_t minPatches =
      isContiguous ? 1 : coverOf(patches.perLine(), kCoalescedElements / patches.size());
  int64_t maxSlices = isContiguous && fillsDevice ? target.waveSize : target.groupSize / minPatches;
  split.slices = coverOf(terms / (split.run * kMinLoadsPerSlice), maxSlices);
  split.patches = std::max(
      minPatches, coverOf(patches.perLine(), std::max<int64_t>(target.waveSize / split.slices, 1)));
  return split;
}

std::optional<Launch> schedules::slices(prim::Nest nest, const GpuKernel &kernel) {
  Patches patches(nest);
  Split split = chooseSplit(patches, kernel);
  if (split.slices == 1)
    return std::nullopt;
  SliceSchedule schedule(patches, split, kernel.emitter);
  kernel.forTiles({patches.lines(), ceilDiv(patches.perLine(), split.patches)},
                  /*usesSharedMemory=*/true, [&](Indices tile) { schedule.emitTile(tile); });
  return patches.launch(split.groupSize(), split.patches);
}

schedules::SplitKChoice schedules::chooseReductionSplitK(prim::Nest nest, const GpuTarget &target) {
  Patches patches(nest);
  int64_t points = leastSize(patches.lines() * patches.perLine());
  int64_t terms =
      product(indicesOf(nest.getReduction())).constant().value_or(kLongDynamicReduction);
  int64_t perGroup =
      runOfTerms(patches) == Run::None ? coverOf(patches.perLine(), kCoalescedElements) : 1;
  int64_t groups = llvm::divideCeilSigned(points, perGroup);
  int64_t termsPerItem = terms * perGroup / target.groupSize;
  int64_t parts = std::min(4 * target.computeUnits / groups, termsPerItem / kTermsPerLaunch);
  if (parts < 4)
    return {};
  // The device may have room for more results than the fewest.
  return {static_cast<int64_t>(llvm::bit_floor<uint64_t>(parts)),
          std::max(points, target.computeUnits * perGroup / parts)};
}

void SliceSchedule::emitTile(Indices tile) const {
  TiledAxis line{patches.perLine(), split.patches};
  Index number = tile[1] * split.patches +
                 (split.slicesAreAdjacent ? item / split.slices : item % split.patches);
  Points points = patches.pointsOf(tile[0], line.clamp(number));
  Exprs totals = combineSlices(reduceSlice(points));
  Expr isFirst = slice == 0;
  ifThen(isFirst & line.contains(number), [&] {
    for (auto [point, total] : llvm::zip_equal(points, totals))
      emitter.emitEpilogue(patches.nest, point, total);
  });
}

/// Combines the runs `slice`, `slice + slices` and so on.
Exprs SliceSchedule::reduceSlice(const Points &points) const {
  Shape runs = indicesOf(patches.nest.getReduction());
  runs.back() = runs.back() / split.run;
  Index steps = ceilDiv(product(runs) - slice, split.slices);
  return reduceTerms(patches.combiner, steps, patches.identities(),
                     [&](Indices step, Carried sofar) {
                       Shape term = delinearize(step[0] * split.slices + slice, runs);
                       term.back() = term.back() * split.run;
                       Exprs totals(sofar);
                       for (int64_t lane = 0; lane < split.run; ++lane, term.back() += 1)
                         totals = patches.accumulate(emitter, points, term, totals);
                       return totals;
                     });
}

/// The result is that of the items that have the first slice.
Exprs SliceSchedule::combineSlices(Exprs totals) const {
  int64_t lanes = patches.size();
  int64_t stride = split.slicesAreAdjacent ? 1 : split.patches;
  for (int64_t before = split.slices; before > 1;) {
    int64_t after = std::max<int64_t>(before / kFanIn, 1);
    ifThen(slice < before, [&] { memory.store(item * lanes, vectorOf(totals)); });
    barrier();
    auto gather = [&] {
      Exprs combined = totals;
      for (int64_t other = after; other < before; other += after) {
        Expr vec = memory.load((item + other * stride) * lanes, lanes);
        for (auto [lane, total] : llvm::enumerate(combined))
          total = combine(patches.combiner, total, laneOf(vec, lane));
      }
      return combined;
    };
    totals = ifElse(slice < after, gather, [&] { return totals; });
    before = after;
  }
  return totals;
}
