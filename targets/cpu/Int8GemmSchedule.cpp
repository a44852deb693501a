// GEMM and convolution of bytes. A dot product takes four terms at once, so a copy of the left
// operand puts each row's terms side by side, whatever the window and the number of channels.
//
//   for each task                     a block of rows and a strip of columns; threads share these
//     if the rows are new             copy them (im2col), and split them into parts
//     if quads have two parts         split the strip's weights
//     for each microkernel tile       a few rows
//       for each quad, and each part  acc[row][vector] += dot(left[row], right[vector])
//     for each vector of columns      its bias and multiplier stay in registers
//       for each row                  run the epilogue

#include "targets/cpu/Im2col.h"
#include "targets/cpu/Int8Tiles.h"
#include "targets/cpu/Int8Winograd.h"
#include "targets/cpu/Interleave.h"
#include "targets/math/Vectors.h"

#include "mlir/IR/Dominance.h"

using namespace mlir;
using namespace tfaot;
using prim::kPanelWidth;

namespace {

/// Reads the same for all rows, such as that of a bias, before the loop over them. LLVM would not
/// move them there, and so neither what is computed from them.
class HoistingEmitter : public Emitter {
public:
  /// It stands before the loop.
  HoistingEmitter(const CpuKernel &kernel, int64_t count)
      : Emitter(kernel.status, Lanes(count)), beforeLoop(create<arith::ConstantIndexOp>(0)) {}

  Index offset() const { return lanes.offset(); }

  Expr read(const Access &access) override {
    auto isInLoop = [&](Value leaf) { return !DominanceInfo().dominates(leaf, beforeLoop); };
    if (!access.guard.isTrue() || access.indices.front().anyLeaf(isInLoop))
      return Emitter::read(access);
    BuildScope scope(beforeLoop);
    return Emitter::read({access.source, access.indices, boolean(true), Expr(0).like(access.fill)});
  }

private:
  Operation *beforeLoop;
};

class Int8GemmSchedule : Int8Tiles {
public:
  Int8GemmSchedule(prim::ContractOp op, codegen::CpuInt8GemmAttr config, const CpuKernel &kernel)
      : Int8Tiles(op, config, kernel, product(indicesOf(op.getReduction())).constantTerm(),
                  /*planes=*/1) {}

  void emit() const {
    forTasks(
        product(axes.rowShape), [&](const RowBlock &block) { packLeft(block); },
        [&](const RowBlock &block, const Index &strip) { emitTask(block, strip); });
  }

private:
  void forRows(const RowBlock &block,
               function_ref<void(const Index &number, Shape parallel)> body) const;
  void packLeft(const RowBlock &block) const;
  RightLoader prepareRight(const SmallVector<Pointer> &panels) const;
  void emitTask(const RowBlock &block, const Index &strip) const;
  void emitEpilogue(const RowBlock &block, const Index &strip, Carried accumulators,
                    HoistingEmitter &emitter) const;
  void emitEpilogue(const RowBlock &block, const Index &strip) const;
};

} // namespace

/// `body` takes the row's number in the block, and its parallel indices in column 0.
void Int8GemmSchedule::forRows(const RowBlock &block,
                               function_ref<void(const Index &, Shape)> body) const {
  forPoints(axes.rowShape, block.first, block.first + block.rows, {}, [&](Indices row, Carried) {
    Shape parallel = axes.indicesAt(block.batch, 0, 0);
    for (auto [axis, index] : llvm::zip_equal(axes.rowAxes, row))
      parallel[axis] = index;
    body(linearize(row, axes.rowShape) - block.first, parallel);
    return Exprs();
  });
}

/// The bytes after a row's last term stay unwritten. They meet weights that are 0.
void Int8GemmSchedule::packLeft(const RowBlock &block) const {
  forRows(block, [&](const Index &number, const Shape &row) {
    im2col(op, kernel, row, {leftAt(0, 0, number).address(), builder().getI8Type()});
  });
  if (dot.parts() == 1)
    return;
  forRange(0, ceilDiv(block.rows * rowWords, tile.lanes), [&](const Index &vector) {
    Expr words = (leftAt(0, 0, 0) + vector * tile.lanes).load(tile.lanes);
    for (int64_t part : llvm::seq(dot.parts()))
      (leftAt(0, part, 0) + vector * tile.lanes).store(dot.leftPart(words, part));
  });
}

/// Weights that several tiles use are split once, into a buffer.
Int8Tiles::RightLoader Int8GemmSchedule::prepareRight(const SmallVector<Pointer> &panels) const {
  auto fromPanels = [=, this](const Index &quad, int64_t part, int64_t vector) {
    return dot.rightPart((panels[vector] + quad * kPanelWidth).load(tile.lanes), part);
  };
  if (dot.parts() == 1 || config.getTilesPerTask() == 1)
    return fromPanels;
  Pointer buffer = makeRightBuffer();
  forRange(0, quads, [&](const Index &quad) {
    for (int64_t vector : llvm::seq(tile.vectors))
      for (int64_t part : llvm::seq(dot.parts()))
        (buffer + rightPlace(0, quad, part, vector)).storeAligned(fromPanels(quad, part, vector));
  });
  return rightIn(buffer, 0);
}

void Int8GemmSchedule::emitTask(const RowBlock &block, const Index &strip) const {
  SmallVector<Pointer> panels = findPanels(block, strip);
  RightLoader right = prepareRight(panels);
  HoistingEmitter emitter(kernel, epilogueLanes());
  auto emitTile = [&](const Index &first, int64_t height, const Index &active) {
    Exprs sums = multiply(0, first, height, right, panels.front());
    if (!config.getUnrollsEpilogue())
      return tile.store(sums, accumulatorsAt(0, first));
    RowBlock own{block.batch, block.first + first, active};
    if (height == tile.rows && active.is(height))
      return emitEpilogue(own, strip, sums, emitter);
    tile.store(sums, accumulatorsAt(0, 0));
    emitEpilogue(own, strip);
  };
  tile.forTiles(block.rows, product(axes.rowShape), emitTile);
  if (!config.getUnrollsEpilogue())
    emitEpilogue(block, strip);
}

/// From the registers of a whole tile.
void Int8GemmSchedule::emitEpilogue(const RowBlock &block, const Index &strip, Carried accumulators,
                                    HoistingEmitter &emitter) const {
  int64_t joinedVectors = epilogueLanes() / tile.lanes;
  interleave(tile.vectors / joinedVectors * tile.rows, kernel.target, [&](int64_t piece) {
    int64_t row = piece % tile.rows;
    int64_t vector = piece / tile.rows * joinedVectors;
    Index column = strip * tile.columns() + vector * tile.lanes + emitter.offset();
    Expr total = concatenate(accumulators.slice((row * tile.vectors) + vector, joinedVectors));
    emitter.emitEpilogue(op, axes.indicesAt(block.batch, block.first + row, column), total);
  });
}

/// From the buffer.
void Int8GemmSchedule::emitEpilogue(const RowBlock &block, const Index &strip) const {
  forColumns(strip, [&](const Index &column, const Lanes &lanes) {
    forRows(block, [&](const Index &number, Shape parallel) {
      parallel.back() = strip * tile.columns() + column + lanes.offset();
      Expr total = (accumulatorsAt(0, number) + column).load(lanes.count());
      Emitter(kernel.status, lanes).emitEpilogue(op, parallel, total);
    });
  });
}

void tfaot::schedule(prim::ContractOp op, codegen::CpuInt8GemmAttr config,
                     const CpuKernel &kernel) {
  if (config.getWinograd())
    scheduleInt8Winograd(op, config, kernel);
  else
    Int8GemmSchedule(op, config, kernel).emit();
}
