#include "compiler/algorithms/Scan.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Fork.h"
#include "dialects/expr/Control.h"

using namespace mlir;
using namespace tfaot;

/// The steps of one work-item. They take about as long as a launch does.
constexpr int64_t kScanBlock = 32;

/// Goes along a part of a line, and returns the last total.
static Expr walkLine(const Scan &scan, Indices line, const Index &begin, const Index &end,
                     const Expr &start, function_ref<void(const Scan::Step &)> visit) {
  auto advance = [&](const Index &position, Carried before) {
    Expr after = scan.accumulate(before[0], scan.term(line, position));
    visit({line, position, before[0], after});
    return Exprs{after};
  };
  return forRange(begin, end, start, advance).front();
}

/// The running totals along the first axis. After an iteration, each has `kScanBlock` times the
/// `span` of terms that it had.
static Tensor scanTotals(const Scan &scan, const Tensor &totals) {
  auto widen = [&](const Index &span, const Tensor &partial) {
    auto addUp = [&](Indices i, ArrayRef<Buffer> wider) {
      auto addEarlier = [&](const Index &back, Carried later) {
        return Exprs{scan.accumulate(partial(replaced(i, 0, i[0] - back * span)), later[0])};
      };
      wider[0].store(i, forRange(1, min(i[0] / span + 1, kScanBlock), partial(i), addEarlier)[0]);
    };
    return serial(totals.shape(), emptyTensor(totals.shape(), totals.dtype()), addUp).front();
  };
  return forGrowingSpans(1, kScanBlock, totals.dim(0), totals, widen);
}

SmallVector<Tensor> Scan::serially(ArrayRef<Tensor> initial, Visit visit) const {
  return serial(lines, initial, [&](Indices line, ArrayRef<Buffer> buffers) {
    walkLine(*this, line, 0, length, identity, [&](const Step &step) { visit(step, buffers); });
  });
}

SmallVector<Tensor> Scan::inBlocks(ArrayRef<Tensor> initial, Visit visit) const {
  // Lines come last, since neighbouring ones may be neighbours in memory.
  Shape blocks = joined(ceilDiv(length, kScanBlock), lines);
  auto walkBlock = [&](Indices i, const Expr &start, function_ref<void(const Step &)> each) {
    Index begin = i[0] * kScanBlock;
    return walkLine(*this, i.drop_front(), begin, min(begin + kScanBlock, length), start, each);
  };
  auto total = [&](Indices i, ArrayRef<Buffer> totals) {
    totals[0].store(i, walkBlock(i, identity, [](const Step &) {}));
  };
  Tensor ends = scanTotals(*this, serial(blocks, emptyTensor(blocks, dtypeOf(identity)), total)[0]);
  return serial(blocks, initial, [&](Indices i, ArrayRef<Buffer> buffers) {
    Expr start = ends.readIf(i[0] > 0, replaced(i, 0, i[0] - 1), identity);
    walkBlock(i, start, [&](const Step &step) { visit(step, buffers); });
  });
}

SmallVector<Tensor> Scan::run(ArrayRef<Tensor> initial, Visit visit) const {
  return serialOrParallel(
      lines, length, [&] { return serially(initial, visit); },
      [&] { return inBlocks(initial, visit); });
}
