#include "targets/cpu/Interleave.h"
#include "targets/cpu/Schedules.h"

using namespace mlir;
using namespace tfaot;

void tfaot::schedule(prim::MapOp op, codegen::CpuMapAttr config, const CpuKernel &kernel) {
  Shape tasks = indicesOf(op.getExtents());
  int64_t lanes = config.getLanes();
  int64_t group = config.getInterleave();
  VectorAxis inner(tasks.back(), lanes, config.getChunk());
  tasks.back() = inner.chunks();

  kernel.forShare(tasks, [&](Indices task) {
    auto emitEpilogue = [&](const Index &first, const Lanes &active) {
      Emitter(kernel.status, active)
          .emitEpilogue(op, joined(task.drop_back(), first + active.offset()));
    };
    inner.forGroups(task.back(), group, emitEpilogue, [&](const Index &first, const Lanes &whole) {
      interleave(group, kernel.target,
                 [&](int64_t vector) { emitEpilogue(first + vector * lanes, whole); });
    });
  });
}
