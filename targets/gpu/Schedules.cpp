#include "targets/gpu/Schedules.h"

#include "targets/kernel/Kernel.h"

using namespace mlir;
using namespace tfaot;

bool schedules::isGemm(prim::Nest nest) {
  // A smaller result would leave most of a wave idle.
  constexpr int64_t kMinOutputs = 32;
  Shape extents = launchExtents(nest);
  return isa<prim::ContractOp>(*nest) && !extents[1].is(1) && !extents[2].is(1) &&
         (extents[1] * extents[2]).constant().value_or(kMinOutputs) >= kMinOutputs;
}

/// The points are few and long, so small groups spread them over more compute units.
static Launch itemPerPoint(prim::SerialOp op, const GpuKernel &kernel) {
  Shape shape = indicesOf(op.getExtents());
  TiledAxis points{product(shape), coverOf(product(shape), kernel.target.waveSize)};
  Index position = groupNumber() * points.tile + itemNumber(points.tile);
  ifThen(points.contains(position),
         [&] { kernel.emitter.serial(op, delinearize(position, shape)); });
  return {points.tile, {1, 1, points.tile}};
}

Launch schedules::primitive(Operation *op, const GpuKernel &kernel) {
  if (auto serial = dyn_cast<prim::SerialOp>(op))
    return itemPerPoint(serial, kernel);
  if (auto fused = dyn_cast<prim::GroupOp>(op))
    return group(fused, kernel);
  auto nest = cast<prim::Nest>(op);
  if (isGemm(nest))
    return contract(cast<prim::ContractOp>(op), kernel);
  std::optional<Launch> sliced = isa<prim::MapOp>(op) ? std::nullopt : slices(nest, kernel);
  return sliced ? *sliced : patches(nest, kernel);
}
