// A map, a vector at a time along each row. The row is its last axis, or a run of last axes that
// turn out at run time to lie end to end in every tensor, as when nothing needs broadcasting.

#include "dialects/expr/Nests.h"
#include "targets/cpu/Interleave.h"
#include "targets/cpu/Schedules.h"

using namespace mlir;
using namespace tfaot;

namespace {

struct Rows {
  /// The axes but the last. One that is part of the row has the extent 1.
  Shape outer;
  Index length;
  /// For each axis, 1 if its index walks the whole row, and otherwise 0.
  Shape walks;
};

/// Factors a dynamic stride out of each position, so that it is computed once for a row.
class RowEmitter : public Emitter {
public:
  RowEmitter(const CpuKernel &kernel, const Lanes &lanes, Index first)
      : Emitter(kernel.status, lanes), first(std::move(first)) {}

  Expr read(const Access &access) override {
    return Emitter::read(
        {access.source, {factored(access.indices.front())}, access.guard, access.fill});
  }

private:
  void write(Value tensor, const Index &place, const Expr &element) override {
    store(tensor, factored(place), element);
  }

  Index factored(const Index &place) const {
    std::optional<std::pair<Index, Index>> line = lanes.split(place);
    if (!line || line->second.constant())
      return place;
    Index start = Index::opaque((line->first - line->second * first).value());
    return start + Index::opaque(line->second.value()) * (first + lanes.offset());
  }

  Index first;
};

} // namespace

std::optional<SmallVector<Shape>> tfaot::stridesOfAccesses(prim::MapOp op) {
  Region &region = op.getEpilogue();
  auto isComputed = [&](Value leaf) {
    return leaf.getParentRegion() == &region && !isa<BlockArgument>(leaf);
  };
  auto isInner = [&](Value leaf) { return leaf.getParentRegion() == &region; };
  SmallVector<Shape> strides;
  for (Operation &user : region.getOps()) {
    for (Value operand : user.getOperands()) {
      if (prim::isIndexArithmetic(&user) || !operand.getType().isIndex())
        continue;
      Index position = Index::of(operand);
      if (!isa<prim::ReadOp, prim::YieldOp>(user) || position.anyLeaf(isComputed))
        return std::nullopt;
      Shape &own = strides.emplace_back();
      for (Value index : region.getArguments()) {
        std::optional<Index> stride = position.strideOf(index);
        if (!stride || stride->anyLeaf(isInner))
          return std::nullopt;
        own.push_back(*stride);
      }
    }
  }
  return strides;
}

static Index chosen(const Expr &condition, const Index &ifTrue, const Index &ifFalse) {
  if (condition.constant())
    return condition.isTrue() ? ifTrue : ifFalse;
  return Index::opaque(create<prim::ExtentOp>(select(condition, ifTrue, ifFalse).value()));
}

static Rows collapsedRows(prim::MapOp op) {
  SmallVector<Shape> strides = stridesOfAccesses(op).value();
  Shape extents = indicesOf(op.getExtents()), steps(strides.size());
  Rows rows{extents, 1, Shape(extents.size())};
  Expr joins = boolean(true);
  for (size_t axis : llvm::reverse(llvm::seq(extents.size()))) {
    Expr isFirst = rows.length == 1, follows = boolean(true);
    rows.walks[axis] = chosen(isFirst & (extents[axis] != 1), 1, 0);
    for (auto [own, step] : llvm::zip_equal(strides, steps)) {
      follows = follows & (own[axis] == step * rows.length);
      step += own[axis] * rows.walks[axis];
    }
    joins = joins & (isFirst | (extents[axis] == 1) | follows);
    rows.outer[axis] = chosen(joins, 1, extents[axis]);
    rows.length = chosen(joins, rows.length * extents[axis], rows.length);
  }
  rows.outer.pop_back();
  return rows;
}

template <typename Config>
static void emitRows(prim::MapOp op, const Rows &rows, Config config, const CpuKernel &kernel) {
  int64_t lanes = config.getLanes();
  int64_t group = config.getInterleave();
  VectorAxis inner(rows.length, lanes, config.getChunk());
  // The last axis of the tasks is counted, and the others take divisions. A row of dynamic length
  // is often a single chunk.
  size_t chunkAxis = rows.outer.size() - (rows.outer.empty() || rows.length.constant() ? 0 : 1);
  Shape tasks = rows.outer;
  tasks.insert(tasks.begin() + chunkAxis, inner.chunks());

  kernel.forShare(tasks, [&](Indices task) {
    auto emitEpilogue = [&](const Index &first, const Lanes &active) {
      Shape point =
          joined(joined(task.take_front(chunkAxis), task.drop_front(chunkAxis + 1)), Index(0));
      for (auto [index, walks] : llvm::zip_equal(point, rows.walks))
        index += walks * (first + active.offset());
      RowEmitter(kernel, active, first).emitEpilogue(op, point);
    };
    inner.forGroups(
        task[chunkAxis], group, emitEpilogue, [&](const Index &first, const Lanes &whole) {
          interleave(group, kernel.target,
                     [&](int64_t vector) { emitEpilogue(first + vector * lanes, whole); });
        });
  });
}

void tfaot::schedule(prim::MapOp op, codegen::CpuMapAttr config, const CpuKernel &kernel) {
  Shape outer = indicesOf(op.getExtents());
  Index length = outer.pop_back_val();
  emitRows(op, {outer, length, joined(Shape(outer.size()), Index(1))}, config, kernel);
}

void tfaot::schedule(prim::MapOp op, codegen::CpuCollapsedMapAttr config, const CpuKernel &kernel) {
  emitRows(op, collapsedRows(op), config, kernel);
}
