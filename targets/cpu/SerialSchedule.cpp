// A serial loop runs for a vector of neighbouring points at once, where their accesses are
// neighbours too. A formula with several results, such as a butterfly of a Fourier transform, may
// also write a run of elements for each point.

#include "dialects/prim/Formulas.h"
#include "targets/cpu/Schedules.h"
#include "targets/kernel/SerialLoop.h"
#include "targets/math/Vectors.h"

using namespace mlir;
using namespace tfaot;

namespace {

struct Write {
  Index place;
  Expr elements;
};

} // namespace

/// Whether each point writes a run of elements, and the next point's follows it.
static bool formRuns(ArrayRef<Write> writes, const Lanes &lanes) {
  auto line = lanes.split(writes.front().place);
  return line && line->second.is(writes.size()) &&
         llvm::all_of(llvm::enumerate(writes), [&](const auto &write) {
           return write.value().place.is(writes.front().place + write.index());
         });
}

static void storeAll(const Pointer &memory, ArrayRef<Write> writes, const Lanes &lanes) {
  if (formRuns(writes, lanes)) {
    Pointer start = memory + lanes.split(writes.front().place)->first;
    Exprs vectors = interleaved(llvm::map_to_vector(writes, std::mem_fn(&Write::elements)));
    for (auto [number, vector] : llvm::enumerate(vectors))
      (start + number * lanes.count()).store(vector);
    return;
  }
  for (const Write &write : writes) {
    if (auto line = lanes.split(write.place); line && line->second.is(1))
      (memory + line->first).store(write.elements);
    else
      memory.scatter(write.place, lanes.mask(), write.elements);
  }
}

static void emitFormula(prim::SerialOp op, const CpuKernel &kernel, Indices batch,
                        const Lanes &lanes) {
  Emitter emitter(kernel.status, lanes);
  Replay body(op.getBody(), batch, {}, emitter);
  llvm::MapVector<Value, SmallVector<Write, 0>> writes;
  for (auto store : op.getBody().getOps<prim::StoreOp>())
    writes[op.getOperand(cast<BlockArgument>(store.getBuffer()).getArgNumber())].push_back(
        {body.index(store.getIndices().front()).recombine(),
         body.value(store.getValue()).splat(lanes.count())});
  for (const auto &[tensor, all] : writes)
    storeAll(pointerTo(tensor), all, lanes);
}

static void scheduleScalar(prim::SerialOp op, int64_t loopLanes, const CpuKernel &kernel) {
  kernel.forShare(indicesOf(op.getExtents()), [&](Indices batch) {
    Emitter emitter(kernel.status);
    emitSerial(op, batch, emitter, loopLanes);
  });
}

/// The last axis must fill a vector.
static void scheduleFormula(prim::SerialOp op, int64_t count, const CpuKernel &kernel) {
  Shape tasks = indicesOf(op.getExtents());
  Index length = tasks.back();
  // The last vector overlaps the one before it, which one thread must then write both of.
  bool overlaps = !(length % count).is(0);
  tasks.back() = length / count;
  kernel.forShare(tasks, [&](Indices task) {
    Index end = task.back() + 1;
    if (overlaps)
      end = Index::of(select(end == tasks.back(), ceilDiv(length, count), end));
    forRange(task.back(), end, [&](const Index &vector) {
      Lanes lanes(count);
      Index first = overlaps ? min(vector * count, length - count) : vector * count;
      emitFormula(op, kernel, joined(task.drop_back(), first + lanes.offset()), lanes);
    });
  });
}

void tfaot::schedule(prim::SerialOp op, codegen::CpuSerialAttr config, const CpuKernel &kernel) {
  Shape tasks = indicesOf(op.getExtents());
  int64_t count = config.getLanes();
  if (count == 1)
    return scheduleScalar(op, config.getLoopLanes(), kernel);
  if (isFormula(op)) {
    ifThen(tasks.back() >= count, [&] { scheduleFormula(op, count, kernel); });
    ifThen(tasks.back() < count, [&] { scheduleScalar(op, 1, kernel); });
    return;
  }

  int64_t vectors = config.getVectors();
  VectorAxis points(tasks.back(), count, vectors * count);
  tasks.back() = points.chunks();
  kernel.forShare(tasks, [&](Indices task) {
    auto emitPoints = [&](const Index &first, const Lanes &lanes) {
      Emitter emitter(kernel.status, lanes);
      emitSerial(op, joined(task.drop_back(), first + lanes.offset()), emitter);
    };
    points.forGroups(task.back(), vectors, emitPoints, [&](const Index &first, const Lanes &) {
      emitPoints(first, Lanes(vectors * count));
    });
  });
}
