// A group, such as a softmax, a layer norm or an attention. A work-group takes one tile through all
// members, each with its own schedule.

#include "targets/gpu/Schedules.h"
#include "targets/gpu/SharedMemory.h"
#include "targets/kernel/Members.h"

using namespace mlir;
using namespace tfaot;

Launch tfaot::schedule(prim::GroupOp op, codegen::GpuGroupAttr config, const GpuKernel &kernel) {
  GpuKernel member{kernel.emitter, kernel.dot, /*isMember=*/true};
  kernel.forTiles(indicesOf(op.getExtents()), /*usesSharedMemory=*/true, [&](Indices tile) {
    emitMembers(
        op, tile,
        [](Type element, int64_t count) { return SharedArray("tile", element, count).at(0); },
        [&](prim::Nest nest) { schedulePrimitive(nest, member); });
  });
  return {config.getGroupSize(), {1, 1, 1}};
}
