#include "targets/cpu/Interleave.h"
#include "targets/cpu/Schedules.h"

using namespace mlir;
using namespace tfaot;

/// Long enough to hide the cost of starting a loop, and short enough to share out a small tensor.
constexpr int64_t kChunkElements = 2048;
/// A formula with more ops has independent work of its own, and is large as it is.
constexpr size_t kMaxInterleavedOps = 48;

void tfaot::scheduleMap(prim::MapOp op, const CpuKernel &kernel) {
  Shape tasks = indicesOf(op.getExtents());
  Index length = tasks.back();
  int64_t lanes = kernel.lanesFor(op.getType().getElementType(), length);
  bool isChain = hasFunctions(op.getEpilogue()) &&
                 llvm::range_size(op.getEpilogue().getOps()) <= kMaxInterleavedOps;
  int64_t group = isChain ? kChainsInFlight : 1;
  VectorAxis inner(length, lanes, kChunkElements);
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
