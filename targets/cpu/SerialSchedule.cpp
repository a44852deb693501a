// A serial loop is scalar code, unless it is a formula with several results, as a butterfly of a
// Fourier transform is. Then it runs for a vector of neighbouring points at once.

#include "targets/cpu/Schedules.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tfaot;

namespace {

struct Write {
  Index place;
  Expr elements;
};

} // namespace

/// The vectors that hold lane 0 of each of `vectors`, then lane 1 of each, and so on. Their number
/// must be a power of two.
static Exprs interleaved(Exprs vectors) {
  int64_t lanes = vectors.front().lanes();
  size_t half = vectors.size() / 2;
  auto zip = [&](const Expr &a, const Expr &b, int64_t first) {
    auto mask = llvm::map_to_vector(
        llvm::seq(lanes), [&](int64_t lane) { return first + (lane / 2) + (lane % 2 * lanes); });
    return Expr(create<vector::ShuffleOp>(a.value(), b.value(), mask).getResult());
  };
  for (size_t done = 1; done < vectors.size(); done *= 2) {
    Exprs next;
    for (size_t number = 0; number < half; ++number)
      for (int64_t first : {int64_t{0}, lanes / 2})
        next.push_back(zip(vectors[number], vectors[half + number], first));
    vectors = next;
  }
  return vectors;
}

/// Whether each point writes a run of elements, and the next point's follows it.
static bool formRuns(ArrayRef<Write> writes, const Lanes &lanes) {
  auto line = lanes.split(writes.front().place);
  return line && line->second.is(writes.size()) && llvm::has_single_bit(writes.size()) &&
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

void tfaot::schedule(prim::SerialOp op, codegen::CpuSerialAttr config, const CpuKernel &kernel) {
  Shape tasks = indicesOf(op.getExtents());
  int64_t count = config.getLanes();
  if (count == 1)
    return kernel.forShare(tasks, [&](Indices batch) { Emitter(kernel.status).serial(op, batch); });

  int64_t length = tasks.back().constantTerm();
  // The last vector overlaps the one before it, which one thread must then write both of.
  bool overlaps = length % count != 0;
  int64_t vectors = llvm::divideCeilSigned(length, count);
  tasks.back() = length / count;
  kernel.forShare(tasks, [&](Indices task) {
    Index end = task.back() + 1;
    if (overlaps)
      end = Index::of(select(end == vectors - 1, Index(vectors), end));
    forRange(task.back(), end, [&](const Index &vector) {
      Lanes lanes(count);
      Index first = overlaps ? min(vector * count, length - count) : vector * count;
      emitFormula(op, kernel, joined(task.drop_back(), first + lanes.offset()), lanes);
    });
  });
}
