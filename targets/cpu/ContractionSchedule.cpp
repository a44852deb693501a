// Matrix products and convolutions, as one loop nest:
//
//   for each task                     a block of rows and a strip of columns; threads share these
//     for each step                   a piece of the reduction, whose weights stay in the cache
//       for each register tile        a few rows
//         for each tap                one pointer for each row, to the input or to zeros
//           for each k                sums[row][vector] += left[row][k] * right[k][vector]
//         after the last step         finish each element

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
constexpr int64_t kMostTermsFinishedInRegisters = 160;
/// A window with no more channels spends as long on its guards as on its products.
constexpr int64_t kMostShallowDepth = 16;

namespace {

struct Task {
  Index batch, firstRow, rows;
  Strip strip;
};

struct Step {
  Index firstTap, taps, firstK, depth;
  Expr isFirst, isLast;
  /// For each vector of the tile, where its weights for this step start.
  SmallVector<Pointer> right;
  /// Takes the number of a term.
  std::function<void(const Index &)> prefetch;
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
  std::function<void(const Index &)> prefetcher(const Step &step, const Index &tile) const;
  void emitTile(const Task &task, const Step &step, const Index &tile);
  Exprs multiplyTaps(const LeftRows &left, const Step &step, Carried sums) const;
  Exprs multiplyRun(const LeftRows::Run &left, const Step &step, const Index &firstTerm,
                    const Index &terms, Carried sums) const;

  Shape reducedAt(const Index &tap, const Index &k) const {
    return joined(delinearize(tap, tapShape), k);
  }
  int64_t rightStride() const { return isPacked ? kPanelWidth : registers.columns(); }
  bool hasOneStep() const { return (tapSteps * depthSteps).is(1); }

  prim::ContractOp op;
  const CpuKernel &kernel;
  ContractionAxes axes;
  bool isPacked;
  Shape tapShape;
  Index allRows, allTaps, allDepth;
  ContractionTiling tiling;
  const RegisterTile &registers;
  Index tapSteps, depthSteps;
  /// The sums of a task's tiles between steps, and a step's right factor if that is not packed.
  Pointer sumBuffer, rightBuffer;
};

} // namespace

ContractionSchedule::ContractionSchedule(prim::ContractOp op, const CpuKernel &kernel)
    : op(op), kernel(kernel), axes(op), isPacked(op.getPacked()),
      tapShape(indicesOf(op.getReduction().drop_back())), allRows(product(axes.rowShape)),
      allTaps(product(tapShape)), allDepth(Index::of(op.getReduction().back())),
      tiling(chooseTiling({allRows, axes.columns.constant(), allDepth.constant(),
                           allTaps.constant(), bytesPerElement(accumulatorType(op)), isPacked},
                          kernel.target)),
      registers(tiling.registers),
      // An empty reduction still takes a step, which writes the zeros.
      tapSteps(max(ceilDiv(allTaps, tiling.tapsPerStep), 1)),
      depthSteps(max(ceilDiv(allDepth, tiling.depthPerStep), 1)) {
  Type element = accumulatorType(op);
  int64_t tiles = hasOneStep() ? 1 : tiling.tilesPerTask;
  sumBuffer = kernel.scratch(element, tiles * registers.rows * registers.columns());
  if (!isPacked)
    rightBuffer =
        kernel.scratch(element, tiling.tapsPerStep * tiling.depthPerStep * registers.columns());
}

void ContractionSchedule::emit() {
  int64_t blockRows = tiling.tilesPerTask * registers.rows;
  Shape tasks{product(axes.batchShape), ceilDiv(allRows, blockRows),
              ceilDiv(axes.columns, registers.columns())};
  size_t block = tiling.keepsRows ? 1 : 2;
  size_t strip = tiling.keepsRows ? 2 : 1;
  std::swap(tasks[1], tasks[block]);
  kernel.forShare(tasks, [&](Indices task) {
    Index first = task[block] * blockRows;
    Index rows = pieceOf(allRows, first, blockRows);
    emitTask({task[0], first, rows, Strip(registers, axes.columns, task[strip])});
  });
}

void ContractionSchedule::emitTask(const Task &task) {
  forRange(0, tapSteps * depthSteps, [&](const Index &number) {
    Step step = stepAt(number);
    step.right = isPacked ? findPanels(task, step) : makePanels(task, step);
    forRange(0, ceilDiv(task.rows, registers.rows), [&](const Index &tile) {
      step.prefetch = prefetcher(step, tile);
      emitTile(task, step, tile);
    });
  });
}

Step ContractionSchedule::stepAt(const Index &number) const {
  Shape place = delinearize(number, {tapSteps, depthSteps});
  Index firstTap = place[0] * tiling.tapsPerStep;
  Index firstK = place[1] * tiling.depthPerStep;
  return {firstTap,    pieceOf(allTaps, firstTap, tiling.tapsPerStep),
          firstK,      pieceOf(allDepth, firstK, tiling.depthPerStep),
          number == 0, number == tapSteps * depthSteps - 1};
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
std::function<void(const Index &)> ContractionSchedule::prefetcher(const Step &step,
                                                                   const Index &tile) const {
  int64_t panels = llvm::divideCeilSigned(registers.columns(), kPanelWidth);
  if (!isPacked || tiling.keepsRows || tiling.tilesPerTask < panels)
    return [](const Index &) {};
  int64_t pieces =
      std::min<int64_t>(llvm::bit_floor<uint64_t>(tiling.tilesPerTask / panels), kPanelWidth);
  Index terms = step.taps * step.depth;
  Index panelSize = allTaps * allDepth * kPanelWidth;
  // After the last step comes the first of the next strip.
  Index toNextStrip = panelSize * (panels - 1) * Index::of(step.isLast);
  Pointer start =
      step.right.front() + (terms * kPanelWidth + toNextStrip + tile % panels * panelSize +
                            tile / panels % pieces * terms * (kPanelWidth / pieces));
  return [=](const Index &term) { prefetch(start + term * (kPanelWidth / pieces)); };
}

void ContractionSchedule::emitTile(const Task &task, const Step &step, const Index &tile) {
  Index firstRow = task.firstRow + tile * registers.rows;
  Index count = pieceOf(allRows, firstRow, registers.rows);
  Pointer stored = sumBuffer + (hasOneStep() ? 0 : tile * registers.rows * registers.columns());
  auto rowAt = [&](const Index &row) { return axes.indicesAt(task.batch, firstRow + row, 0); };
  bool finishesInRegisters = hasOneStep() && task.strip.unrollsFinish(op) &&
                             (allRows % registers.rows).constant() &&
                             (allTaps * allDepth).constant() <= kMostTermsFinishedInRegisters;

  if (tiling.streamsResult)
    ifThen(step.isLast, [&] {
      forRange(0, count, [&](const Index &row) {
        for (const Pointer &stream : streamsOfFinish(
                 op, axes.indicesAt(task.batch, firstRow + row, task.strip.columnOf(0))))
          for (int64_t column = 0; column < registers.columns(); column += kPanelWidth)
            prefetch(stream + column);
      });
    });
  registers.forTiles(count, allRows, [&](const Index &first, int64_t height) {
    auto rows =
        llvm::map_to_vector(llvm::seq(height), [&](int64_t row) { return rowAt(first + row); });
    Pointer own = stored + first * registers.columns();
    Exprs sums =
        multiplyTaps({op, kernel, rows}, step, registers.resume(step.isFirst, own, height));
    if (!finishesInRegisters)
      return registers.store(sums, own);
    task.strip.finish(op, kernel, rows, sums);
  });
  if (!finishesInRegisters)
    ifThen(step.isLast, [&] { task.strip.finish(op, kernel, count, rowAt, stored); });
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
  if (!hasOneStep() || !left.hasInterior() || allDepth.constant() > kMostShallowDepth)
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
  return registers.forTerms(terms, sums, [&](const Index &k, Carried before) {
    step.prefetch(firstTerm + k);
    Exprs right = llvm::map_to_vector(step.right, [&](const Pointer &weights) {
      return (weights + (firstTerm + k) * rightStride()).load(registers.lanes);
    });
    return registers.multiply(before, [&](int64_t row) { return left(row, k); }, right);
  });
}

void tfaot::scheduleContraction(prim::ContractOp op, const CpuKernel &kernel) {
  Type element = accumulatorType(op);
  std::optional<SlidingWindow> window = SlidingWindow::find(op);
  if (window && isa<FloatType>(element))
    if (auto tiling = chooseWinograd(*window, bytesPerElement(element), kernel.target))
      return scheduleWinograd(op, kernel, *window, *tiling);
  scheduleOneRowOr(op, kernel, [&] { ContractionSchedule(op, kernel).emit(); });
}
