#include "compiler/plan/Outliner.h"
#include "dialects/expr/Nests.h"
#include "dialects/expr/Replay.h"
#include "targets/kernel/SlidingWindow.h"

using namespace mlir;
using namespace tfaot;

/// Axes of the old nest, numbered as in its body, that become one of the new.
using AxisGroup = SmallVector<size_t>;

/// Whether `region` uses the indices of `group` only through their row-major position.
static bool usesOnlyPosition(Region &region, const AxisGroup &group, Indices extents) {
  if (region.empty())
    return true;
  Index position;
  for (size_t axis : group)
    position = position * extents[axis] + Index::opaque(region.getArgument(axis));
  auto merge = [&](Value leaf) -> std::optional<Index> {
    for (size_t axis : group)
      if (leaf == region.getArgument(axis))
        return axis == group.back() ? position : 0;
    return std::nullopt;
  };
  for (Operation &op : region.getOps())
    for (Value operand : op.getOperands())
      if (!prim::isIndexArithmetic(&op) && operand.getType().isIndex())
        if (Index index = Index::of(operand); !index.substitute(merge).is(index))
          return false;
  return true;
}

/// A row that was merged with the batch would no longer share its right operand.
static bool areOfOneKind(prim::Nest nest, size_t first, size_t second) {
  auto contraction = dyn_cast<prim::ContractOp>(*nest);
  if (!contraction)
    return true;
  ContractionAxes axes(contraction);
  return llvm::is_contained(axes.rowAxes, first) == llvm::is_contained(axes.rowAxes, second);
}

/// Groups the axes from `begin` up to `end`, leaving out those of extent 1.
static SmallVector<AxisGroup> groupAxes(prim::Nest nest, Indices extents, size_t begin,
                                        size_t end) {
  bool isParallel = begin < nest.getExtents().size();
  SmallVector<AxisGroup> groups;
  for (size_t axis = begin; axis < end; ++axis) {
    if (extents[axis].is(1))
      continue;
    if (!groups.empty()) {
      AxisGroup wider = groups.back();
      wider.push_back(axis);
      if (areOfOneKind(nest, wider.front(), axis) &&
          usesOnlyPosition(nest.getBody(), wider, extents) &&
          (!isParallel || usesOnlyPosition(nest.getEpilogue(), wider, extents))) {
        groups.back() = wider;
        continue;
      }
    }
    groups.push_back({axis});
  }
  return groups;
}

static Shape extentsOf(ArrayRef<AxisGroup> groups, Indices extents) {
  return llvm::map_to_vector<4>(groups, [&](const AxisGroup &group) {
    return product(llvm::map_to_vector<4>(group, [&](size_t axis) { return extents[axis]; }));
  });
}

prim::Nest tfaot::mergeAxes(prim::Nest nest) {
  size_t rank = nest.getExtents().size();
  Shape extents = joined(indicesOf(nest.getExtents()), indicesOf(nest.getReduction()));
  bool hasColumn = isa<prim::ContractOp>(*nest);
  SmallVector<AxisGroup> parallel = groupAxes(nest, extents, 0, hasColumn ? rank - 1 : rank);
  // Many channels make a long loop as they are, and merged with the taps they would hide the
  // window.
  bool keepsDepth = hasDeepWindow(nest);
  SmallVector<AxisGroup> reduced =
      groupAxes(nest, extents, rank, extents.size() - (keepsDepth ? 1 : 0));
  if (keepsDepth)
    reduced.push_back({extents.size() - 1});
  if (hasColumn)
    parallel.push_back({rank - 1});
  if (parallel.empty())
    parallel.emplace_back();
  if (reduced.empty() && !isa<prim::MapOp>(*nest))
    reduced.emplace_back();

  auto oldIndices = [&](Indices indices) {
    Shape old(extents.size());
    for (auto [index, group] : llvm::zip_first(indices, llvm::concat<AxisGroup>(parallel, reduced)))
      if (!group.empty())
        old[group.back()] = index;
    return old;
  };
  struct FlatReads : Replay::Hooks {
    Expr read(const Access &access) override { return readFlat(access); }
  } hooks;

  BuildScope scope(nest);
  prim::Nest merged = beginNestLike(nest, extentsOf(parallel, extents), extentsOf(reduced, extents),
                                    nest.getDest());
  if (!reduced.empty())
    buildBody(merged, [&](Indices outer, Indices inner) {
      return Replay(nest.getBody(), oldIndices(joined(outer, inner)), {}, hooks).terms();
    });
  buildEpilogue(merged, [&](Indices outer, const Expr &total) {
    return Replay(nest.getEpilogue(), oldIndices(outer), total, hooks).result();
  });
  nest->replaceAllUsesWith(merged);
  nest->erase();
  return merged;
}
