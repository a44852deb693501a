#include "targets/gpu/Schedules.h"

#include "targets/kernel/SerialLoop.h"

using namespace mlir;
using namespace tfaot;

Launch tfaot::schedule(prim::SerialOp op, codegen::GpuSerialAttr config, const GpuKernel &kernel) {
  Shape shape = indicesOf(op.getExtents());
  TiledAxis points{product(shape), config.getGroupSize()};
  Index position = groupNumber() * points.tile + itemNumber(points.tile);
  ifThen(points.contains(position),
         [&] { emitSerial(op, delinearize(position, shape), kernel.emitter); });
  return {points.tile, {1, 1, points.tile}};
}

Launch tfaot::schedulePrimitive(Operation *primitive, const GpuKernel &kernel) {
  using namespace codegen;
  return llvm::TypeSwitch<Attribute, Launch>(getConfig(primitive))
      .Case<GpuPatchAttr, GpuReductionAttr>(
          [&](auto config) { return schedule(cast<prim::Nest>(primitive), config, kernel); })
      .Case<GpuGemmAttr, GpuWinogradAttr>(
          [&](auto config) { return schedule(cast<prim::ContractOp>(primitive), config, kernel); })
      .Case([&](GpuSerialAttr config) {
        return schedule(cast<prim::SerialOp>(primitive), config, kernel);
      })
      .Case([&](GpuGroupAttr config) {
        return schedule(cast<prim::GroupOp>(primitive), config, kernel);
      });
}
