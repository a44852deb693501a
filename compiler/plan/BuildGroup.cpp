// Rewrites the members of a group to compute one tile's part each.

#include "compiler/plan/Fusion.h"
#include "compiler/plan/PartBuilder.h"
#include "compiler/plan/Tiling.h"

using namespace mlir;
using namespace tfaot;

namespace {

/// The box of a member that one tile computes.
struct Part {
  Shape begin, extents;
  /// The shape of a tensor that holds any tile's box, and the indices that its first element
  /// stands for. These lie outside the member where the tile's readers see padding.
  Shape room, origin;
};

} // namespace

static Shape extentsOf(const Member &member) {
  return indicesOf(prim::Nest(member.nest).getExtents());
}

/// `corner` and `sizes` are the tile's box in the root.
static Part partOf(const Member &member, const Member &root, const Tiling &tiling, Indices corner,
                   Indices sizes) {
  Shape whole = extentsOf(member);
  Shape zeros(whole.size());
  Part part{zeros, whole, whole, zeros};
  for (auto [axis, span] : llvm::enumerate(member.spans)) {
    std::optional<int64_t> maximum = tiling.along(span);
    if (!maximum || !span.axis)
      continue;
    Index origin = corner[*span.axis] * span.stride + span.offset;
    Index begin = max(origin, 0);
    Index extent = min(origin + span.lengthFor(sizes[*span.axis]), whole[axis]) - begin;
    part.origin[axis] = origin;
    part.room[axis] = span.lengthFor(*maximum);
    part.begin[axis] = begin;
    bool isExact = span.isIdentity() && whole[axis].is(extentsOf(root)[*span.axis]);
    part.extents[axis] = isExact ? sizes[*span.axis] : opaqueExtent(extent);
  }
  return part;
}

static void buildMembers(prim::GroupOp group, Members members, const Tiling &tiling) {
  Block *block = addBlock(group.getBody(), group.getOperandTypes());
  BuildScope scope(block);
  Shape sizes = extentsOf(members.front());
  Shape corner(sizes.size());
  const BlockArgument *argument = block->args_begin();
  for (auto [size, begin, maximum] : llvm::zip_equal(sizes, corner, tiling.sizes)) {
    if (!maximum)
      continue;
    begin = Index::opaque(*argument++) * *maximum;
    size = opaqueExtent(min(size - begin, *maximum));
  }

  PartBuilder parts;
  SmallVector<Value> results;
  for (const Member &member : llvm::reverse(members)) {
    prim::Nest nest = member.nest;
    Part part = partOf(member, members.front(), tiling, corner, sizes);
    Value dest = member.isResult ? Value(*argument++) : emptyLike(nest, part.room);
    Shape origin = member.isResult ? Shape(shapeOf(dest).size()) : part.origin;
    Value built = parts.build(nest, part.begin, part.extents, dest, origin);
    if (member.isResult)
      results.push_back(built);
  }
  create<prim::YieldOp>(results, ValueRange());
}

void tfaot::buildGroup(Members members, const Tiling &tiling) {
  prim::Nest root = members.front().nest;
  auto nodes = llvm::map_to_vector(llvm::reverse(members),
                                   [](const Member &member) { return member.nest->getLoc(); });
  OpBuilder after(root->getNextNode());
  BuildScope scope(after, after.getFusedLoc(nodes));
  Shape tiles;
  for (auto [extent, maximum] : llvm::zip_equal(root.getExtents(), tiling.sizes))
    if (maximum)
      tiles.push_back(ceilDiv(Index::of(extent), *maximum));
  SmallVector<Value> results;
  SmallVector<Value> inits;
  for (Member member : llvm::reverse(members)) {
    if (!member.isResult)
      continue;
    results.push_back(member.nest->getResult(0));
    Value dest = member.nest.getDest();
    inits.push_back(dest ? dest : emptyLike(member.nest, shapeOf(results.back())));
  }

  auto group = create<prim::GroupOp>(ValueRange(inits).getTypes(), valuesOf(tiles), inits);
  buildMembers(group, members, tiling);
  for (auto [old, result] : llvm::zip_equal(results, group.getResults()))
    replaceByLater(old, result);
  for (const Member &member : members)
    eraseIfUnused(member.nest->getResult(0));
}
