// Matrix products and convolutions, as one loop nest:
//
//   for each task                     a block of rows and a strip of columns; threads share these
//     for each step                   a piece of the reduction, whose weights stay in the cache
//       for each register tile        a few rows
//         for each tap                one pointer for each row, to the input or to zeros
//           for each k                sums[row][vector] += left[row][k] * right[k][vector]
//         in a long sum               move the sums into totals now and then
//         after the last step         finish each element

#include "dialects/expr/Sums.h"
#include "dialects/support/Elements.h"
#include "targets/cpu/ContractionTiling.h"
#include "targets/cpu/LeftRows.h"
#include "targets/cpu/PackRight.h"
#include "targets/cpu/Prefetch.h"
#include "targets/cpu/WinogradSchedule.h"

using namespace mlir;
using namespace tfaot;
using prim::kPanelWidth;

/// After a longer sum it does not matter that the tile is finished by way of memory.
constexpr int64_t kMaxTermsFinishedInRegisters = 160;
/// A window with no more channels spends as long on its guards as on its products.
constexpr int64_t kMaxShallowDepth = 16;

namespace {

struct Task {
  Index batch;
  /// The indices of the row axes that tiles do not cross.
  Shape line;
  Index firstRow, rows;
  Strip strip;
};

struct Step {
  Index firstTap, taps, firstK, depth;
  Expr isFirst, isLast, flushes;
  /// For each vector of the tile, where its weights for this step start.
  SmallVector<Pointer> right;
  Streams ahead;
};

class ContractionSchedule {
public:
  ContractionSchedule(prim::ContractOp op, const CpuKernel &kernel);
  void emit();

private:
  void emitTask(const Task &task);
  Step stepAt(const Index &number) const;
  SmallVector<Pointer> findPanels(const Task &task, const Step &step);
  SmallVector<Pointer> makePanels(const Task &task, const Step &step);
  Streams nextWeights(const Step &step, const Index &tile) const;
  void emitTile(const Task &task, const Step &step, const Index &first, int64_t height,
                const Index &active);
  void flush(const Index &first, int64_t height) const;
  Exprs multiplyTaps(const LeftRows &left, const Step &step, Carried sums) const;
  Exprs multiplyRun(const LeftRows::Run &left, const Step &step, const Index &firstTerm,
                    const Index &terms, Carried sums) const;

  Shape rowAt(const Task &task, const Index &row, const Index &column = 0) const;
  Shape reducedAt(const Index &tap, const Index &k) const {
    return joined(delinearize(tap, tapShape), k);
  }
  int64_t rightStride() const { return isPacked ? kPanelWidth : registers.columns(); }
  bool hasOneStep() const { return (tapSteps * depthSteps).is(1); }

  prim::ContractOp op;
  const CpuKernel &kernel;
  ContractionAxes axes;
  /// Panels of a narrower type are widened into `rightBuffer`, once for all the rows of a task.
  bool isPacked;
  Shape tapShape;
  Index allTaps, allDepth;
  ContractionTiling tiling;
  const RegisterTile &registers;
  /// The row axes, split into those that tiles do not cross and those that they cover.
  Shape lines, covered;
  Index allRows;
  Index tapSteps, depthSteps;
  /// The sums of a task's tiles between steps, and a step's right factor if that is not packed.
  Pointer sumBuffer, rightBuffer;
  /// Whether the sums are compensated. They are partial then, and have their totals beside them.
  Expr isLong;
  Pointer totalBuffer;
};

} // namespace

/// An open one is likely to be long only in an image: under a window, or in the tile of a group.
static std::optional<Index> lineOf(const ContractionAxes &axes, bool isImage) {
  if (axes.rowShape.size() < 2 || !(isImage || axes.rowShape.back().constant()))
    return std::nullopt;
  return axes.rowShape.back();
}

ContractionSchedule::ContractionSchedule(prim::ContractOp op, const CpuKernel &kernel)
    : op(op), kernel(kernel), axes(op),
      isPacked(op.getPacked() && prim::rightRead(op).getType() == accumulatorType(op)),
      tapShape(indicesOf(op.getReduction().drop_back())), allTaps(product(tapShape)),
      allDepth(Index::of(op.getReduction().back())),
      tiling(chooseTiling({product(axes.rowShape), lineOf(axes, !tapShape.empty() || !kernel.share),
                           axes.columns.constant(), allDepth.constant(), allTaps.constant(),
                           bytesPerElement(accumulatorType(op)), isPacked},
                          kernel.target)),
      registers(tiling.registers),
      lines(Indices(axes.rowShape).take_front(tiling.followsLines ? axes.rowShape.size() - 1 : 0)),
      covered(Indices(axes.rowShape).drop_front(lines.size())), allRows(product(covered)),
      // An empty reduction still takes a step, which writes the zeros.
      tapSteps(max(ceilDiv(allTaps, tiling.tapsPerStep), 1)),
      depthSteps(max(ceilDiv(allDepth, tiling.depthPerStep), 1)) {
  Type element = accumulatorType(op);
  int64_t tiles = hasOneStep() ? 1 : tiling.tilesPerTask;
  int64_t sums = (tiles * registers.rows + registers.lowRows()) * registers.columns();
  sumBuffer = kernel.scratch(element, sums);
  isLong = boolean(isa<FloatType>(element)) & (allTaps * allDepth > kMaxTermsPerStep);
  totalBuffer = isLong.isFalse() ? sumBuffer : kernel.scratch(element, sums);
  if (!isPacked)
    rightBuffer =
        kernel.scratch(element, tiling.tapsPerStep * tiling.depthPerStep * registers.columns());
}

void ContractionSchedule::emit() {
  int64_t blockRows = tiling.tilesPerTask * registers.rows;
  Shape tasks{ceilDiv(allRows, blockRows), ceilDiv(axes.columns, registers.columns())};
  size_t block = tiling.keepsRows ? 0 : 1;
  std::swap(tasks[0], tasks[block]);
  kernel.forShare(joined(joined(product(axes.batchShape), lines), tasks), [&](Indices task) {
    Indices place = task.take_back(2);
    Index first = place[block] * blockRows;
    emitTask({task[0], Shape(task.slice(1, lines.size())), first,
              pieceOf(allRows, first, blockRows),
              Strip(registers, axes.columns, place[1 - block])});
  });
}

Shape ContractionSchedule::rowAt(const Task &task, const Index &row, const Index &column) const {
  Shape indices = axes.indicesAt(task.batch, 0, column);
  for (auto [axis, index] :
       llvm::zip_equal(axes.rowAxes, joined(task.line, delinearize(row, covered))))
    indices[axis] = index;
  return indices;
}

void ContractionSchedule::emitTask(const Task &task) {
  ifThen(isLong, [&] {
    Expr zeros = Expr(0).to(totalBuffer.element()).splat(registers.lanes);
    forRange(0, (task.rows + registers.lowRows()) * registers.vectors,
             [&](const Index &sum) { (totalBuffer + sum * registers.lanes).store(zeros); });
  });
  forRange(0, tapSteps * depthSteps, [&](const Index &number) {
    Step step = stepAt(number);
    step.right = isPacked ? findPanels(task, step) : makePanels(task, step);
    registers.forTiles(task.rows, allRows,
                       [&](const Index &first, int64_t height, const Index &active) {
                         step.ahead = nextWeights(step, first / registers.rows);
                         emitTile(task, step, first, height, active);
                       });
  });
}

Step ContractionSchedule::stepAt(const Index &number) const {
  Shape place = delinearize(number, {tapSteps, depthSteps});
  Index firstTap = place[0] * tiling.tapsPerStep;
  Index firstK = place[1] * tiling.depthPerStep;
  Expr isLast = number == tapSteps * depthSteps - 1;
  Index stepsPerFlush =
      max(kBlockTerms / (min(allDepth, tiling.depthPerStep) * tiling.tapsPerStep), 1);
  // The one step of an empty reduction has no terms.
  return {firstTap,
          min(pieceOf(allTaps, firstTap, tiling.tapsPerStep), allTaps),
          firstK,
          min(pieceOf(allDepth, firstK, tiling.depthPerStep), allDepth),
          number == 0,
          isLast,
          isLong & (isLast | ((number + 1) % stepsPerFlush == 0))};
}

SmallVector<Pointer> ContractionSchedule::findPanels(const Task &task, const Step &step) {
  // Panels at fixed distances share one register.
  bool areApart = !(ceilDiv(axes.columns, registers.lanes) % registers.vectors).is(0) ||
                  registers.columns() % kPanelWidth != 0;
  return llvm::map_to_vector(llvm::seq(registers.vectors), [&](int64_t vector) {
    Pointer panel = panelAt(op, axes.indicesAt(task.batch, 0, task.strip.columnOf(vector)),
                            reducedAt(step.firstTap, step.firstK));
    return areApart ? pinned(panel) : panel;
  });
}

SmallVector<Pointer> ContractionSchedule::makePanels(const Task &task, const Step &step) {
  forRange(0, step.taps, [&](const Index &tap) {
    packRight(op, kernel, task.batch, task.strip, reducedAt(step.firstTap + tap, step.firstK),
              step.depth, rightBuffer + tap * step.depth * rightStride());
  });
  return llvm::map_to_vector(llvm::seq(registers.vectors), [&](int64_t vector) {
    return rightBuffer + vector * registers.lanes;
  });
}

/// Weights that are used once come from main memory. While a step's are multiplied, its tiles share
/// out the fetching of the next step's, a cache line or less for each term.
Streams ContractionSchedule::nextWeights(const Step &step, const Index &tile) const {
  int64_t panels = llvm::divideCeilSigned(registers.columns(), kPanelWidth);
  if (!isPacked || tiling.keepsRows || tiling.tilesPerTask < panels)
    return {};
  int64_t pieces =
      std::min<int64_t>(llvm::bit_floor<uint64_t>(tiling.tilesPerTask / panels), kPanelWidth);
  Index terms = step.taps * step.depth;
  Index panelSize = allTaps * allDepth * kPanelWidth;
  // After the last step comes the first of the next strip.
  Index toNextStrip = panelSize * (panels - 1) * Index::of(step.isLast);
  Pointer start =
      step.right.front() + (terms * kPanelWidth + toNextStrip + tile % panels * panelSize +
                            tile / panels % pieces * terms * (kPanelWidth / pieces));
  return {{start, kPanelWidth / pieces}};
}

void ContractionSchedule::emitTile(const Task &task, const Step &step, const Index &first,
                                   int64_t height, const Index &active) {
  auto ownRow = [&](const Index &row, const Index &column = 0) {
    return rowAt(task, task.firstRow + first + row, column);
  };
  // Rows past the end repeat the last one, and their sums are dropped.
  auto rows = llvm::map_to_vector(
      llvm::seq(height), [&](int64_t row) { return ownRow(row == 0 ? 0 : min(row, active - 1)); });
  // The tile of a group is in the cache already.
  if (tiling.streamsResult && kernel.share && active.is(height))
    ifThen(step.isLast, [&] {
      EpilogueTraffic traffic(op);
      for (size_t number : llvm::seq(traffic.size()))
        for (int64_t row : llvm::seq(height))
          prefetch(traffic.tensor(number) +
                       traffic.place(number, ownRow(row, task.strip.columnOf(0))),
                   registers.columns());
    });

  Pointer stored = sumBuffer + (hasOneStep() ? 0 : first * registers.columns());
  Exprs sums =
      multiplyTaps({op, kernel, rows}, step, registers.resume(step.isFirst, stored, height));
  if (hasOneStep() && active.is(height) && task.strip.unrollsEpilogue(op) &&
      (allTaps * allDepth).constant() <= kMaxTermsFinishedInRegisters)
    return task.strip.emitEpilogue(op, kernel, rows, sums);
  registers.store(sums, stored);
  ifThen(step.flushes, [&] { flush(first, height); });
  ifThen(step.isLast, [&] {
    task.strip.emitEpilogue(op, kernel, active, ownRow,
                            select(isLong, totalBuffer + first * registers.columns(), stored));
  });
}

void ContractionSchedule::flush(const Index &first, int64_t height) const {
  forRange(first * registers.vectors, (first + height) * registers.vectors, [&](const Index &sum) {
    Pointer total = totalBuffer + sum * registers.lanes;
    Pointer partial = sumBuffer + sum * registers.lanes;
    CompensatedSum flushed =
        CompensatedSum{total.load(registers.lanes), partial.load(registers.lanes)}.flushed();
    total.store(flushed.total);
    partial.store(flushed.partial);
  });
}

Exprs ContractionSchedule::multiplyTaps(const LeftRows &left, const Step &step,
                                        Carried sums) const {
  auto guarded = [&] {
    // A loop for each axis of the window saves dividing, and lets the outer tests be hoisted.
    Shape taps = tapSteps.is(1) ? tapShape : Shape{step.taps};
    return forEach(taps, sums, [&](Indices indices, Carried sofar) {
      Index tap = linearize(indices, taps);
      auto run = left.runAt(reducedAt(step.firstTap + tap, step.firstK), tiling.depthPerStep);
      return multiplyRun(run, step, tap * step.depth, step.depth, sofar);
    });
  };
  if (!hasOneStep() || !left.hasInterior() || allDepth.constant() > kMaxShallowDepth)
    return guarded();
  auto interior = [&] {
    Shape reduction = joined(tapShape, allDepth);
    Indices outer = Indices(reduction).drop_back(left.axesInRun());
    Index terms = product(Indices(reduction).take_back(left.axesInRun()));
    auto runAt = left.interiorRuns();
    return forEach(outer, sums, [&](Indices indices, Carried sofar) {
      Shape reduced = joined(indices, Shape(left.axesInRun()));
      return multiplyRun(runAt(reduced), step, linearize(indices, outer) * terms, terms, sofar);
    });
  };
  return ifElse(left.isInterior(), interior, guarded);
}

Exprs ContractionSchedule::multiplyRun(const LeftRows::Run &left, const Step &step,
                                       const Index &firstTerm, const Index &terms,
                                       Carried sums) const {
  auto ahead =
      llvm::map_to_vector(step.ahead, [&](const Stream &stream) { return stream.from(firstTerm); });
  return registers.forTerms(terms, sums, ahead, [&](const Index &k, Carried before) {
    auto right = [&](int64_t vector) {
      return (step.right[vector] + (firstTerm + k) * rightStride()).load(registers.lanes);
    };
    return registers.multiply(before, [&](int64_t row) { return left(row, k); }, right);
  });
}

void tfaot::scheduleContraction(prim::ContractOp op, const CpuKernel &kernel) {
  if (std::optional<SlidingWindow> window = SlidingWindow::find(op))
    if (auto tiling = chooseWinograd(*window, bytesPerElement(accumulatorType(op)), kernel.target))
      return scheduleWinograd(op, kernel, *window, *tiling);
  scheduleOneRowOr(op, kernel, [&] { ContractionSchedule(op, kernel).emit(); });
}
