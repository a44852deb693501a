// What the schedules share, and the two that give each point a work-item.

#include "targets/gpu/Schedules.h"

using namespace mlir;
using namespace tfaot;
using namespace tfaot::schedules;

int64_t schedules::coverOf(const Index &extent, int64_t most) {
  return llvm::PowerOf2Ceil(std::clamp<int64_t>(extent.constant().value_or(most), 1, most));
}

Expr TiledAxis::contains(const Index &position) const {
  return (extent % tile).is(0) ? boolean(true) : position < extent;
}

Index TiledAxis::clamp(const Index &position) const {
  // The `max` tells the algebra that the result is not negative, which makes dividing it cheaper.
  return (extent % tile).is(0) ? position : min(position, max(extent - 1, 0));
}

bool schedules::isContiguous(prim::Nest nest, size_t term, size_t axis) {
  Region &body = nest.getBody();
  Value yielded = prim::yieldOf(body).getValues()[term];
  return llvm::any_of(body.getOps<prim::ReadOp>(), [&](prim::ReadOp read) {
    std::optional<Index> stride = Index::of(read.getIndices()[0]).strideOf(body.getArgument(axis));
    return stride && (stride->is(1) || stride->is(-1)) && prim::dependsOn(yielded, read);
  });
}

static Launch itemPerPoint(ValueRange extents, int64_t mostItems,
                           function_ref<void(Indices)> body) {
  Shape shape = indicesOf(extents);
  Index count = product(shape);
  TiledAxis points{count, coverOf(count, mostItems)};
  Index first = groupNumber() * points.tile;
  Index position = first + itemNumber(points.tile);
  ifThen(points.contains(position), [&] { body(delinearize(position, shape)); });
  return {points.tile, {1, 1, points.tile}};
}

Launch schedules::map(prim::MapOp op, Emitter &emitter, const GpuTarget &target) {
  return itemPerPoint(op.getExtents(), target.groupSize,
                      [&](Indices point) { emitter.finish(op, point); });
}

Launch schedules::serial(prim::SerialOp op, Emitter &emitter, const GpuTarget &target) {
  // The points are few and long, so small groups spread them over more compute units.
  return itemPerPoint(op.getExtents(), target.waveSize,
                      [&](Indices point) { emitter.serial(op, point); });
}
