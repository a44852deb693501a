// The groups that pay on a GPU: reductions of rows with what uses them, as in a softmax or a layer
// norm, and the products on either side of them in an attention. They save launches, and a tile of
// a few whole rows stays in shared memory.

#include "compiler/plan/Tiling.h"
#include "dialects/support/Elements.h"
#include "targets/gpu/GpuKernel.h"
#include "targets/kernel/SizeEstimates.h"

using namespace mlir;
using namespace tfaot;

/// All GPU targets share a plan. The smallest has 16 KiB of shared memory, which must also hold
/// what the members use themselves.
constexpr int64_t kMaxTileBytes = 8 * 1024 + 512;
/// A tile should give each item a few vec4s. A longer row than this is better left to split-K.
constexpr int64_t kMinTileElements = 1024;
constexpr int64_t kMaxRowElements = 16 * 1024;
/// The rows that share a product's right operand, and the elements of a cache line.
constexpr int64_t kMinProductRows = 8;
constexpr int64_t kMinLastAxis = 16;
constexpr int64_t kMaxProducts = 2;

static bool follows(const Span &span, size_t axis) { return span.axis == axis; }

/// Whether tiles can cut the root's `axis` so that each member computes each of its points once.
static bool isShared(Members members, size_t axis) {
  Index extent = Index::of(prim::Nest(members.front().nest).getExtents()[axis]);
  return llvm::all_of(members, [&](Member member) {
    const Span *span = llvm::find_if(member.spans, [&](const Span &s) { return follows(s, axis); });
    return llvm::count_if(member.spans, [&](const Span &s) { return follows(s, axis); }) == 1 &&
           span->isIdentity() &&
           extent.is(Index::of(member.nest.getExtents()[span - member.spans.begin()]));
  });
}

/// The points of `member` in a tile.
static Index pointsInTile(Member member, const Tiling &tiling) {
  Index points = 1;
  for (auto [span, extent] : llvm::zip_equal(member.spans, indicesOf(member.nest.getExtents())))
    points = points * (tiling.along(span) ? Index(tiling.along(span).value_or(1)) : extent);
  return points;
}

static bool fitsSharedMemory(Members members, const Tiling &tiling) {
  Index bytes;
  for (const Member &member : members.drop_front())
    bytes += pointsInTile(member, tiling) *
             bytesPerElement(getElementTypeOrSelf(prim::Nest(member.nest)->getResult(0)));
  return bytes.constant().value_or(INT64_MAX) <= kMaxTileBytes;
}

/// Products of weights have better tiles by themselves, and windows need no help.
static bool areRowsAndProducts(Members members) {
  int64_t reductions = 0;
  int64_t products = 0;
  for (Member member : members) {
    auto product = dyn_cast<prim::ContractOp>(*member.nest);
    bool isWide =
        bytesPerElement(getElementTypeOrSelf(member.nest->getResult(0))) > 4 ||
        (!member.nest.getBody().empty() && bytesPerElement(accumulatorType(member.nest)) > 4);
    if (isWide || (product && (product.getPacked() || ContractionAxes(product).batchAxes.empty())))
      return false;
    products += product ? 1 : 0;
    reductions += isa<prim::ReduceOp>(*member.nest) ? 1 : 0;
  }
  // Only shared memory is ordered by a barrier, so no member reads what another gives to the
  // outside.
  return reductions > 0 && products <= kMaxProducts &&
         llvm::none_of(members.drop_front(), [](const Member &member) { return member.isResult; });
}

std::optional<Tiling> tfaot::chooseRows(Members members) {
  if (!areRowsAndProducts(members))
    return std::nullopt;
  Shape extents = indicesOf(prim::Nest(members.front().nest).getExtents());
  Tiling tiling{{}, static_cast<double>(members.size() - 1)};
  std::optional<size_t> inner;
  auto root = dyn_cast<prim::ContractOp>(*prim::Nest(members.front().nest));
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    bool isCut = extents[axis].is(1) || isShared(members, axis);
    tiling.sizes.push_back(isCut ? std::optional<int64_t>(1) : std::nullopt);
    if (isCut && !extents[axis].is(1) &&
        (!root || llvm::is_contained(ContractionAxes(root).rowAxes, axis)))
      inner = axis;
  }

  int64_t row = 1;
  int64_t minRows = inner == extents.size() - 1 ? kMinLastAxis : 1;
  for (Member member : members) {
    bool isProduct = isa<prim::ContractOp>(*member.nest);
    Index terms = isProduct ? 1 : product(indicesOf(member.nest.getReduction()));
    row = std::max(row, estimateForGpu(pointsInTile(member, tiling) * terms));
    // A row of dynamic length may be long, and should then have a group to itself.
    if (!terms.constant())
      row = std::max(row, kMinTileElements);
    minRows = std::max(minRows, isProduct ? kMinProductRows : 1);
  }
  int64_t rows = 1;
  if (inner) {
    int64_t wanted = std::max(minRows, coverOf(kMinTileElements / row, kMinTileElements));
    tiling.sizes[*inner] = rows = coverOf(extents[*inner], wanted);
    while (rows > minRows && !fitsSharedMemory(members, tiling))
      tiling.sizes[*inner] = rows /= 2;
  }
  bool fits = fitsSharedMemory(members, tiling) && rows * row <= kMaxRowElements;
  return fits && llvm::any_of(tiling.sizes, [](auto size) { return size.has_value(); })
             ? std::optional(tiling)
             : std::nullopt;
}
