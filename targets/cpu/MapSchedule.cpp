#include "targets/cpu/Schedules.h"

using namespace mlir;
using namespace tfaot;

/// Long enough to hide the cost of starting a loop, and short enough to share out a small tensor.
constexpr int64_t kChunkElements = 2048;

void tfaot::scheduleMap(prim::MapOp op, const CpuKernel &kernel) {
  Shape tasks = indicesOf(op.getExtents());
  Index length = tasks.back();
  VectorAxis inner(length, kernel.lanesFor(op.getType().getElementType(), length), kChunkElements);
  tasks.back() = inner.chunks();

  kernel.forShare(tasks, [&](Indices task) {
    inner.forVectors(task.back(), [&](const Index &first, const Lanes &lanes) {
      Emitter(kernel.status, lanes).finish(op, joined(task.drop_back(), first + lanes.offset()));
    });
  });
}
