// Chooses a group's tile sizes for a CPU. It weighs the memory traffic and the launches that the
// group saves against the work that it adds. Costs are in multiply-adds of a tuned GEMM.

#include "compiler/plan/Fusion.h"
#include "compiler/plan/Outliner.h"
#include "compiler/plan/Reads.h"
#include "compiler/plan/Tiling.h"
#include "targets/kernel/SizeEstimates.h"

using namespace mlir;
using namespace tfaot;

/// Enough to keep that many cores busy.
constexpr int64_t kMinTiles = 8;
/// A byte that is written to or read from the cache that cores share.
constexpr double kByteCost = 2;
/// A tensor that fits in a core's own cache costs only when another core reads it.
constexpr double kNearByteCost = 0.3;
/// Threads wait for each other after each kernel.
constexpr double kLaunchCost = 20'000;
/// Starting and ending the loops of a member.
constexpr double kStartCost = 1000;
/// A contraction loses about this many rows and columns of each tile, to partial microkernel tiles
/// and to reading its operands again.
constexpr double kLostRows = 2;
constexpr double kLostColumns = 3;
/// A window loses this many pixels of each row, whose neighbours would have shared their loads.
constexpr double kLostPixels = 1;
/// Larger tiles would not fit in the cache anyway.
constexpr int64_t kMaxTileSize = 1024;

namespace {

/// What the model needs to know of a member, with dynamic sizes guessed and a batch of one.
struct Load {
  explicit Load(const Member &member, Members members);

  /// A tensor from outside the group, and along which of the member's axes its reads differ.
  struct Operand {
    Value tensor;
    double bytes;
    SmallVector<size_t, 4> axes;
  };

  const Member *member;
  Shape extents;
  SmallVector<int64_t, 4> sizes;
  double work, bytes;
  SmallVector<Operand, 2> operands;
  SmallVector<size_t> rowAxes;
  bool isContraction = false, isWindow = false;
};

} // namespace

Load::Load(const Member &member, Members members) : member(&member) {
  prim::Nest nest = member.nest;
  extents = indicesOf(nest.getExtents());
  for (const Index &extent : extents)
    sizes.push_back(estimateForTraffic(extent));
  work = static_cast<double>(estimateForTraffic(workOf(nest)));
  bytes = estimateBytes(extents, nest->getResult(0));
  isWindow = isa<prim::ReduceOp>(*nest) && nest.getReduction().size() > 1;
  if (auto contraction = dyn_cast<prim::ContractOp>(*nest)) {
    isContraction = true;
    rowAxes = ContractionAxes(contraction).rowAxes;
  }
  for (prim::ReadOp read : readsIn(nest)) {
    Value tensor = prim::withoutReshapes(read.getSource());
    if (llvm::any_of(members,
                     [&](const Member &other) { return other.nest == tensor.getDefiningOp(); }))
      continue;
    Operand &operand =
        operands.emplace_back(tensor, estimateBytes(shapeOf(read.getSource()), tensor));
    Index position = positionOf(read);
    for (size_t axis = 0; axis < extents.size(); ++axis)
      if (position.uses(read->getParentRegion()->getArgument(axis)))
        operand.axes.push_back(axis);
  }
}

/// Whether `load` can be cut up so. What others read must be computed exactly once, and what stays
/// in the group needs room of a fixed size.
static bool allows(const Load &load, const Load &root, const Tiling &tiling) {
  SmallVector<int, 4> followers(tiling.sizes.size());
  for (auto [span, extent] : llvm::zip_equal(load.member->spans, load.extents)) {
    std::optional<int64_t> size = tiling.along(span);
    if (!size || !span.axis) {
      if (!load.member->isResult && !extent.constant())
        return false;
      continue;
    }
    ++followers[*span.axis];
    bool isExact = span.isIdentity() && extent.is(root.extents[*span.axis]);
    // Panels of weights and vectors are not to be split.
    bool isLast = &span == &load.member->spans.back();
    bool splitsPanels =
        isLast && load.isContraction && (!isExact || *size % prim::kPanelWidth != 0);
    if ((load.member->isResult && !isExact) || splitsPanels)
      return false;
  }
  return !load.member->isResult || llvm::all_of(llvm::seq(followers.size()), [&](size_t axis) {
    return followers[axis] == (tiling.sizes[axis] ? 1 : 0);
  });
}

/// The time that a member takes over `box` of its points.
static double timeOf(const Load &load, ArrayRef<double> box, bool isTile) {
  double work = load.work;
  for (auto [length, size] : llvm::zip_equal(box, load.sizes))
    work *= length / static_cast<double>(size);
  if (box.size() < 2)
    return work;
  size_t across = box.size() - 2;
  if (!load.isContraction)
    return load.isWindow ? work * (1 + (kLostPixels / box[across])) : work;
  // Unless its lines are whole, and so follow each other in memory, each ends in a ragged tile.
  double rows = box[across];
  if (!isTile ||
      (load.extents[across].constant() && rows == static_cast<double>(load.sizes[across])))
    for (size_t axis : load.rowAxes)
      rows *= axis == across ? 1 : box[axis];
  return work * (1 + (kLostRows / rows) + (kLostColumns / box.back()));
}

/// What a box of the load reads of the operands that have not been counted yet.
static double operandBytes(const Load &load, ArrayRef<double> box,
                           llvm::SmallDenseSet<Value> &counted) {
  double total = 0;
  for (const Load::Operand &operand : load.operands) {
    double bytes = counted.insert(operand.tensor).second ? operand.bytes : 0;
    for (size_t axis : operand.axes)
      bytes *= box[axis] / static_cast<double>(load.sizes[axis]);
    total += bytes;
  }
  return total;
}

/// What the group saves, or nothing if it cannot be tiled so.
static std::optional<double> gainOf(ArrayRef<Load> loads, const Tiling &tiling, double cacheBytes) {
  double tiles = 1;
  SmallVector<double, 4> evenSizes;
  for (auto [maximum, size] : llvm::zip_equal(tiling.sizes, loads.front().sizes)) {
    auto count = static_cast<double>(maximum ? llvm::divideCeilSigned(size, *maximum) : 1);
    tiles *= count;
    evenSizes.push_back(static_cast<double>(size) / count);
  }
  if (tiles < kMinTiles)
    return std::nullopt;

  double gain = -kLaunchCost;
  double touched = 0;
  llvm::SmallDenseSet<Value> counted;
  for (const Load &load : loads) {
    if (!allows(load, loads.front(), tiling))
      return std::nullopt;
    SmallVector<double, 4> whole(load.sizes.begin(), load.sizes.end());
    SmallVector<double, 4> box = whole;
    double share = 1;
    for (auto [span, length, size] : llvm::zip_equal(load.member->spans, box, whole)) {
      if (span.axis && tiling.along(span))
        length = std::min(size, ((evenSizes[*span.axis] - 1) * static_cast<double>(span.stride)) +
                                    static_cast<double>(span.reach + 1));
      share *= length / size;
    }
    touched += load.bytes * share;
    touched += operandBytes(load, box, counted);
    auto passes = static_cast<double>(load.member->readers + (load.member->isResult ? 0 : 1));
    gain +=
        kLaunchCost + (passes * load.bytes * (load.bytes > cacheBytes ? kByteCost : kNearByteCost));
    gain -= (tiles * (kStartCost + timeOf(load, box, true))) - timeOf(load, whole, false);
  }
  return touched <= cacheBytes ? std::optional(gain) : std::nullopt;
}

/// Sizes that divide a fixed axis, and powers of two. The last axis is cut into whole panels.
static SmallVector<std::optional<int64_t>> sizesFor(const Load &root, size_t axis) {
  SmallVector<std::optional<int64_t>> sizes{std::nullopt};
  int64_t size = root.sizes[axis];
  bool isFixed = root.extents[axis].constant().has_value();
  int64_t unit = axis + 1 == root.sizes.size() && size > 1 ? prim::kPanelWidth : 1;
  for (int64_t maximum = unit; maximum <= std::min(isFixed ? size - 1 : size, kMaxTileSize);
       maximum += unit)
    if ((isFixed && size % maximum == 0) ||
        (llvm::isPowerOf2_64(maximum) && (unit == 1 || !isFixed)))
      sizes.emplace_back(maximum);
  return sizes;
}

/// Tries each size for the axes that `tiling` does not have yet.
static void trySizes(ArrayRef<Load> loads, double cacheBytes, Tiling &tiling, Tiling &best) {
  const Load &root = loads.front();
  size_t axis = tiling.sizes.size();
  if (axis == root.sizes.size()) {
    if (std::optional<double> gain = gainOf(loads, tiling, cacheBytes); gain && *gain > best.gain)
      best = {tiling.sizes, *gain};
    return;
  }
  for (std::optional<int64_t> size : sizesFor(root, axis)) {
    tiling.sizes.push_back(size);
    trySizes(loads, cacheBytes, tiling, best);
    tiling.sizes.pop_back();
  }
}

std::optional<Tiling> tfaot::chooseTiles(Members members, int64_t cacheBytes) {
  auto loads =
      llvm::map_to_vector<0>(members, [&](const Member &member) { return Load(member, members); });
  Tiling tiling;
  Tiling best;
  trySizes(loads, static_cast<double>(cacheBytes), tiling, best);
  return best.gain > 0 ? std::optional(best) : std::nullopt;
}
