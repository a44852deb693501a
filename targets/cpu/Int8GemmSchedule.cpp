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

#include "targets/cpu/DotProduct.h"
#include "targets/cpu/Im2col.h"
#include "targets/cpu/Interleave.h"
#include "targets/cpu/Strip.h"
#include "targets/math/Vectors.h"

#include "mlir/IR/Dominance.h"

#include <numeric>

using namespace mlir;
using namespace tfaot;
using prim::kPanelWidth;
using prim::kQuad;

namespace {

/// Some neighbouring rows.
struct RowBlock {
  Index batch, first, rows;
};

/// Reads the same for all rows, such as that of a bias, before the loop over them. LLVM would not
/// move them there, and so neither what is computed from them.
class HoistingEmitter : public Emitter {
public:
  /// It stands before the loop.
  HoistingEmitter(const CpuKernel &kernel, int64_t count)
      : Emitter(kernel.status, Lanes(count)), beforeLoop(create<arith::ConstantIndexOp>(0)) {}

  Index offset() const { return lanes.offset(); }

  Expr read(const Access &access) override {
    auto isInLoop = [&](Value leaf) {
      return !DominanceInfo().dominates(leaf, beforeLoop);
    };
    if (!access.guard.isTrue() || access.indices.front().anyLeaf(isInLoop))
      return Emitter::read(access);
    BuildScope scope(beforeLoop);
    return Emitter::read(
        {access.source, access.indices, boolean(true), Expr(0).like(access.fill)});
  }

private:
  Operation *beforeLoop;
};

class Int8GemmSchedule {
public:
  Int8GemmSchedule(prim::ContractOp op, codegen::CpuInt8GemmAttr config, const CpuKernel &kernel);
  void emit() const;

private:
  using RightLoader = std::function<Expr(const Index &quad, int64_t part, int64_t vector)>;

  void forRows(const RowBlock &block,
               function_ref<void(const Index &number, Shape parallel)> body) const;
  void packLeft(const RowBlock &block) const;
  SmallVector<Pointer> findPanels(const RowBlock &block, const Strip &strip) const;
  RightLoader prepareRight(const SmallVector<Pointer> &panels) const;
  Streams nextWeights(const Pointer &panel, const Index &tileNumber) const;
  void emitTask(const RowBlock &block, const Index &stripNumber) const;
  void emitEpilogue(const RowBlock &block, const Index &firstColumn, Carried accumulators,
 HoistingEmitter &emitter) const;
  void emitEpilogue(const RowBlock &block, const Index &firstColumn) const;

  /// Up to a panel on every CPU, since several vectors are narrowed to bytes faster than one.
  int64_t epilogueLanes() const { return std::gcd(tile.columns(), kPanelWidth); }
  Pointer leftPart(int64_t part) const { return leftBuffer + part * partWords; }

  prim::ContractOp op;
  codegen::CpuInt8GemmAttr config;
  const CpuKernel &kernel;
  ContractionAxes axes;
  Microkernel tile;
  DotProduct dot;
  int64_t quads, blockRows;
  /// In `leftBuffer`, from a row to the next and from a part to the next.
  int64_t rowWords, partWords;
  Pointer leftBuffer, accumulatorBuffer;
};

} // namespace

/// Long rows start at cache lines, and not all in the same sets.
static int64_t paddedRowWords(int64_t words) {
  constexpr int64_t kLineWords = kCacheLineBytes / kQuad;
  return words < 4 * kLineWords ? words
                                : (llvm::divideCeilSigned(words, kLineWords) | 1) * kLineWords;
}

Int8GemmSchedule::Int8GemmSchedule(prim::ContractOp op, codegen::CpuInt8GemmAttr config,
                                   const CpuKernel &kernel)
    : op(op), config(config), kernel(kernel), axes(op),
      tile(Microkernel::of(config.getMicrokernel())), dot(op, kernel.target, tile.lanes),
      quads(ceilDiv(product(indicesOf(op.getReduction())), kQuad).constantTerm()),
      blockRows(config.getTilesPerTask() * tile.rows), rowWords(paddedRowWords(quads)) {
  // A low tile may reach past the last row.
  int64_t rows = blockRows + tile.lowRows() - 1;
  partWords = llvm::divideCeilSigned(rows * rowWords, kPanelWidth) * kPanelWidth;
  leftBuffer = kernel.scratch(builder().getI32Type(), dot.parts() * partWords);
  accumulatorBuffer = kernel.scratch(builder().getI32Type(), rows * tile.columns());
}

void Int8GemmSchedule::emit() const {
  Index allRows = product(axes.rowShape);
  Shape blocks{product(axes.batchShape), ceilDiv(allRows, blockRows)};
  Shape tasks = joined(blocks, ceilDiv(axes.columns, tile.columns()));
  kernel.forShare(tasks, Expr(Index(-1)), [&](Indices task, Carried packed) {
    Index first = task[1] * blockRows;
    RowBlock block{task[0], first, pieceOf(allRows, first, blockRows)};
    Expr number = linearize(task.drop_back(), blocks);
    ifThen(tasks.back().is(1) ? boolean(true) : packed[0] != number, [&] { packLeft(block); });
    emitTask(block, task.back());
    return Exprs{number};
  });
}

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
    im2col(op, kernel, row, {(leftBuffer + number * rowWords).address(), builder().getI8Type()});
  });
  if (dot.parts() == 1)
    return;
  forRange(0, ceilDiv(block.rows * rowWords, tile.lanes), [&](const Index &vector) {
    Expr words = (leftBuffer + vector * tile.lanes).load(tile.lanes);
    for (int64_t part : llvm::seq(dot.parts()))
      (leftPart(part) + vector * tile.lanes).store(dot.leftPart(words, part));
  });
}

/// For each vector of the strip, its first quad.
SmallVector<Pointer> Int8GemmSchedule::findPanels(const RowBlock &block, const Strip &strip) const {
  Shape firstTerm(prim::ContractOp(op).getReduction().size());
  return llvm::map_to_vector(llvm::seq(tile.vectors), [&](int64_t vector) {
    Pointer bytes = panelAt(op, axes.indicesAt(block.batch, 0, strip.columnOf(vector)), firstTerm);
    return pinned({bytes.address(), builder().getI32Type()});
  });
}

/// Weights that several tiles use are split once, into a buffer.
Int8GemmSchedule::RightLoader
Int8GemmSchedule::prepareRight(const SmallVector<Pointer> &panels) const {
  auto fromPanels = [=, this](const Index &quad, int64_t part, int64_t vector) {
    return dot.rightPart((panels[vector] + quad * kPanelWidth).load(tile.lanes), part);
  };
  if (dot.parts() == 1 || config.getTilesPerTask() == 1)
    return fromPanels;
  Pointer buffer = kernel.scratch(builder().getI32Type(), quads * dot.parts() * tile.columns());
  auto placeOf = [=, this](const Index &quad, int64_t part, int64_t vector) {
    return buffer + ((quad * dot.parts() + part) * tile.vectors + vector) * tile.lanes;
  };
  forRange(0, quads, [&](const Index &quad) {
    for (int64_t vector : llvm::seq(tile.vectors))
      for (int64_t part : llvm::seq(dot.parts()))
        placeOf(quad, part, vector).storeAligned(fromPanels(quad, part, vector));
  });
  return [=, this](const Index &quad, int64_t part, int64_t vector) {
    return placeOf(quad, part, vector).loadAligned(tile.lanes);
  };
}

/// A task's tiles share out the fetching of the panels that follow its own.
Streams Int8GemmSchedule::nextWeights(const Pointer &panel, const Index &tileNumber) const {
  if (!config.getPrefetchesWeights())
    return {};
  int64_t columns = llvm::divideCeilSigned(tile.columns(), kPanelWidth) * kPanelWidth;
  int64_t perQuad = llvm::divideCeilSigned(columns, config.getTilesPerTask());
  return {{panel + (tileNumber * perQuad + columns) * quads, perQuad}};
}

void Int8GemmSchedule::emitTask(const RowBlock &block, const Index &stripNumber) const {
  Index firstColumn = stripNumber * tile.columns();
  SmallVector<Pointer> panels = findPanels(block, Strip(tile, axes.columns, stripNumber));
  RightLoader right = prepareRight(panels);
  HoistingEmitter emitter(kernel, epilogueLanes());
  auto emitTile = [&](const Index &first, int64_t height, const Index &active) {
    Pointer left = pinned(leftBuffer + first * rowWords);
    auto addQuad = [&](const Index &quad, Carried before) {
      Exprs sums(before);
      for (int64_t part : llvm::seq(dot.parts()))
        sums = tile.multiply(
            sums,
            [&](int64_t row) { return (left + (part * partWords + row * rowWords + quad)).load(); },
            [&](int64_t vector) { return right(quad, part, vector); }, dot);
      return sums;
    };
    Streams ahead = nextWeights(panels.front(), first / tile.rows);
    Exprs sums =
        tile.forTerms(quads, tile.resume(boolean(true), accumulatorBuffer, height), ahead, addQuad);
    if (!config.getUnrollsEpilogue())
      return tile.store(sums, accumulatorBuffer + first * tile.columns());
    RowBlock own{block.batch, block.first + first, active};
    if (height == tile.rows && active.is(height))
      return emitEpilogue(own, firstColumn, sums, emitter);
    tile.store(sums, accumulatorBuffer);
    emitEpilogue(own, firstColumn);
  };
  tile.forTiles(block.rows, product(axes.rowShape), emitTile);
  if (!config.getUnrollsEpilogue())
    emitEpilogue(block, firstColumn);
}

/// From the registers of a whole tile.
void Int8GemmSchedule::emitEpilogue(const RowBlock &block, const Index &firstColumn,
                                    Carried accumulators, HoistingEmitter &emitter) const {
  int64_t joinedVectors = epilogueLanes() / tile.lanes;
  interleave(tile.vectors / joinedVectors * tile.rows, kernel.target, [&](int64_t piece) {
    int64_t row = piece % tile.rows;
    int64_t vector = piece / tile.rows * joinedVectors;
    Index column = firstColumn + vector * tile.lanes + emitter.offset();
    Expr total = concatenate(accumulators.slice((row * tile.vectors) + vector, joinedVectors));
    emitter.emitEpilogue(op, axes.indicesAt(block.batch, block.first + row, column), total);
  });
}

/// From `accumulatorBuffer`.
void Int8GemmSchedule::emitEpilogue(const RowBlock &block, const Index &firstColumn) const {
  auto emitColumns = [&](const Index &column, const Lanes &lanes) {
    forRows(block, [&](const Index &number, Shape parallel) {
      parallel.back() = firstColumn + column + lanes.offset();
      Expr total = (accumulatorBuffer + (number * tile.columns() + column)).load(lanes.count());
      Emitter(kernel.status, lanes).emitEpilogue(op, parallel, total);
    });
  };
  int64_t width = epilogueLanes();
  Index columns = pieceOf(axes.columns, firstColumn, tile.columns());
  forRange(0, columns / width,
           [&](const Index &vector) { emitColumns(vector * width, Lanes(width)); });
  // Few CPUs can mask bytes, so the last vector is as short as it needs to be.
  Index rest = axes.columns % width;
  ifThen((rest > 0) & (columns % width > 0), [&] {
    emitColumns(columns - rest,
                rest.constant() ? Lanes(rest.constantTerm()) : Lanes(width).limitedTo(rest));
  });
}

void tfaot::schedule(prim::ContractOp op, codegen::CpuInt8GemmAttr config,
                     const CpuKernel &kernel) {
  Int8GemmSchedule(op, config, kernel).emit();
}
