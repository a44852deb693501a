// A map that writes along its last axis, and reads along another.
//
//   for each square block              threads share these
//     for each read across the rows
//       for each square of vectors     load it, transpose it in registers, and store it in a buffer
//     for each row                     run the formula, with those reads from the buffers

#include "dialects/expr/Nests.h"
#include "targets/cpu/Schedules.h"
#include "targets/math/Vectors.h"

using namespace mlir;
using namespace tfaot;

/// Up to this stride, loads and shuffles along the last axis are faster.
constexpr int64_t kMaxShuffledStride = 4;

SmallVector<prim::ReadOp> tfaot::readsAcross(prim::MapOp op, size_t axis) {
  Block::BlockArgListType indices = op.getEpilogue().getArguments();
  return llvm::filter_to_vector(op.getEpilogue().getOps<prim::ReadOp>(), [&](prim::ReadOp read) {
    std::optional<Index> along = positionOf(read).strideOf(indices[axis]);
    std::optional<Index> across = positionOf(read).strideOf(indices.back());
    return !read.getGuard() && along && along->is(1) && across &&
           std::abs(across->constant().value_or(INT64_MAX)) > kMaxShuffledStride;
  });
}

namespace {

class TransposeSchedule {
public:
  TransposeSchedule(prim::MapOp op, codegen::CpuTransposeAttr config, const CpuKernel &kernel)
      : op(op), kernel(kernel), axis(config.getAxis()), lanes(config.getLanes()),
        side(config.getBlock()), extents(indicesOf(op.getExtents())),
        rows(extents[axis], lanes, side), columns(extents.back(), lanes, side) {}

  void emit();

private:
  Shape pointAt(Indices task, const Index &row, const Index &column) const {
    Shape point(task);
    point[axis] = row;
    point.back() = column;
    return point;
  }
  Index placeInBlock(Indices task, const Index &row, const Index &column) const {
    return (row - task[axis] * side) * side + (column - task.back() * side);
  }
  Index endOf(Indices task, size_t along) const {
    return min((task[along] + 1) * side, extents[along]);
  }
  void transposeBlock(Indices task, prim::ReadOp read, const Pointer &buffer);

  prim::MapOp op;
  const CpuKernel &kernel;
  size_t axis;
  int64_t lanes, side;
  Shape extents;
  VectorAxis rows, columns;
};

} // namespace

void TransposeSchedule::transposeBlock(Indices task, prim::ReadOp read, const Pointer &buffer) {
  Index end = ceilDiv(endOf(task, extents.size() - 1), lanes);
  forRange(task.back() * side / lanes, end, [&](const Index &square) {
    rows.forVectors(task[axis], [&](const Index &first, const Lanes &active) {
      Exprs vectors = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
        Index column = square * lanes + lane;
        if (!(extents.back() % lanes).is(0))
          column = min(column, extents.back() - 1);
        Emitter emitter(kernel.status, active);
        return Replay(op.getEpilogue(), pointAt(task, first + active.offset(), column), {}, emitter)
            .value(read);
      });
      for (auto [row, vector] : llvm::enumerate(interleaved(vectors)))
        (buffer + placeInBlock(task, first + row, square * lanes)).storeAligned(vector);
    });
  });
}

void TransposeSchedule::emit() {
  SmallVector<prim::ReadOp> reads = readsAcross(op, axis);
  auto buffers = llvm::map_to_vector(
      reads, [&](prim::ReadOp read) { return kernel.scratch(read.getType(), side * side); });
  kernel.forShare(pointAt(extents, rows.chunks(), columns.chunks()), [&](Indices task) {
    for (auto [read, buffer] : llvm::zip_equal(reads, buffers))
      transposeBlock(task, read, buffer);
    forRange(task[axis] * side, endOf(task, axis), [&](const Index &row) {
      columns.forVectors(task.back(), [&](const Index &first, const Lanes &active) {
        Emitter emitter(kernel.status, active);
        Replay formula(op.getEpilogue(), pointAt(task, row, first + active.offset()), {}, emitter);
        for (auto [read, buffer] : llvm::zip_equal(reads, buffers))
          formula.assume(read, (buffer + placeInBlock(task, row, first)).loadAligned(lanes));
        Placed placed = formula.result();
        emitter.store(op.getDest(), placed.place.front().recombine(), placed.element);
      });
    });
  });
}

void tfaot::schedule(prim::MapOp op, codegen::CpuTransposeAttr config, const CpuKernel &kernel) {
  TransposeSchedule(op, config, kernel).emit();
}
