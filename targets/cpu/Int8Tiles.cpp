#include "targets/cpu/Int8Tiles.h"

#include "targets/cpu/Strip.h"

#include <numeric>

using namespace mlir;
using namespace tfaot;
using prim::kPanelWidth;
using prim::kQuad;

/// Long rows start at cache lines, and not all in the same sets.
static int64_t paddedRowWords(int64_t words) {
  constexpr int64_t kLineWords = kCacheLineBytes / kQuad;
  return words < 4 * kLineWords ? words
                                : (llvm::divideCeilSigned(words, kLineWords) | 1) * kLineWords;
}

static int64_t inWholePanels(int64_t words) {
  return llvm::divideCeilSigned(words, kPanelWidth) * kPanelWidth;
}

Int8Tiles::Int8Tiles(prim::ContractOp op, codegen::CpuInt8GemmAttr config, const CpuKernel &kernel,
                     int64_t terms, int64_t planes)
    : op(op), config(config), kernel(kernel), axes(op),
      tile(Microkernel::of(config.getMicrokernel())), dot(op, kernel.target, tile.lanes),
      quads(llvm::divideCeilSigned(terms, kQuad)), rowWords(paddedRowWords(quads)), planes(planes),
      // A low tile may reach past the last row.
      bufferRows((config.getTilesPerTask() * tile.rows) + tile.lowRows() - 1),
      partWords(inWholePanels(bufferRows * rowWords)),
      leftBuffer(kernel.scratch(builder().getI32Type(), planes * dot.parts() * partWords)),
      accumulatorBuffer(
          kernel.scratch(builder().getI32Type(), planes * bufferRows * tile.columns())) {}

void Int8Tiles::forTasks(const Index &allRows, function_ref<void(const RowBlock &)> packLeft,
                         function_ref<void(const RowBlock &, const Index &)> emitTask) const {
  int64_t blockRows = config.getTilesPerTask() * tile.rows;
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

SmallVector<Pointer> Int8Tiles::findPanels(const RowBlock &block, const Index &strip) const {
  Shape firstTerm(prim::ContractOp(op).getReduction().size());
  return llvm::map_to_vector(llvm::seq(tile.vectors), [&](int64_t vector) {
    Index column = Strip(tile, axes.columns, strip).columnOf(vector);
    Pointer bytes = panelAt(op, axes.indicesAt(block.batch, 0, column), firstTerm);
    return pinned({bytes.address(), builder().getI32Type()});
  });
}

Pointer Int8Tiles::makeRightBuffer() const {
  return kernel.scratch(builder().getI32Type(), planes * quads * dot.parts() * tile.columns());
}

Int8Tiles::RightLoader Int8Tiles::rightIn(const Pointer &buffer, const Index &plane) const {
  return [=, this](const Index &quad, int64_t part, int64_t vector) {
    return (buffer + rightPlace(plane, quad, part, vector)).loadAligned(tile.lanes);
  };
}

/// A task's tiles share out the fetching of the panels that follow its own.
Streams Int8Tiles::nextWeights(const Pointer &panel, const Index &plane,
                               const Index &tileNumber) const {
  if (!config.getPrefetchesWeights())
    return {};
  Index terms = product(indicesOf(prim::ContractOp(op).getReduction()));
  int64_t words = inWholePanels(tile.columns()) * ceilDiv(terms, kQuad).constantTerm();
  int64_t perQuad = llvm::divideCeilSigned(words, planes * config.getTilesPerTask() * quads);
  Index turn = plane * config.getTilesPerTask() + tileNumber;
  return {{panel + (words + turn * perQuad * quads), perQuad}};
}

Exprs Int8Tiles::multiply(const Index &plane, const Index &first, int64_t height,
                          const RightLoader &right, const Pointer &panel) const {
  Pointer left = pinned(leftAt(plane, 0, first));
  auto addQuad = [&](const Index &quad, Carried before) {
    Exprs sums(before);
    for (int64_t part : llvm::seq(dot.parts()))
      sums = tile.multiply(
          sums,
          [&](int64_t row) { return (left + (part * partWords + row * rowWords + quad)).load(); },
          [&](int64_t vector) { return right(quad, part, vector); }, dot);
    return sums;
  };
  return tile.forTerms(quads, tile.resume(boolean(true), accumulatorBuffer, height),
                       nextWeights(panel, plane, first / tile.rows), addQuad);
}

int64_t Int8Tiles::epilogueLanes() const { return std::gcd(tile.columns(), kPanelWidth); }

void Int8Tiles::forColumns(const Index &strip,
                           function_ref<void(const Index &, const Lanes &)> body) const {
  int64_t width = epilogueLanes();
  Index columns = pieceOf(axes.columns, strip * tile.columns(), tile.columns());
  forRange(0, columns / width, [&](const Index &vector) { body(vector * width, Lanes(width)); });
  // Few CPUs can mask bytes, so the last vector is as short as it needs to be.
  Index rest = axes.columns % width;
  ifThen((rest > 0) & (columns % width > 0), [&] {
    body(columns - rest,
         rest.constant() ? Lanes(rest.constantTerm()) : Lanes(width).limitedTo(rest));
  });
}
