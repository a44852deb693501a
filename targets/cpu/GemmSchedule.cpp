// GEMM, and convolution as an implicit GEMM, in one loop nest:
//
//   for each task                     a block of rows and a strip of columns; threads share these
//     for each step                   a block of the reduction, whose weights stay in the cache
//       for each microkernel tile     a few rows
//         for each tap                one pointer for each row, to the input or to zeros
//           for each k                acc[row][vector] += left[row][k] * right[k][vector]
//         in a long reduction         flush the accumulators into totals now and then
//         after the last step         run the epilogue

#include "dialects/expr/Sums.h"
#include "targets/cpu/LeftRows.h"
#include "targets/cpu/PackRight.h"
#include "targets/cpu/Prefetch.h"

using namespace mlir;
using namespace tfaot;
using prim::kPanelWidth;

/// After a longer reduction, it costs little to pass the accumulators to the epilogue through
/// memory.
constexpr int64_t kMaxDepthForRegisterEpilogue = 160;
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

class GemmSchedule {
public:
  GemmSchedule(prim::ContractOp op, codegen::CpuGemmAttr config, const CpuKernel &kernel);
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
  Exprs multiplyTaps(const LeftRows &left, const Step &step, Carried accumulators) const;
  Exprs multiplyRun(const LeftRows::Run &left, const Step &step, const Index &firstTerm,
                    const Index &terms, Carried accumulators) const;

  Shape rowAt(const Task &task, const Index &row, const Index &column = 0) const;
  Shape reducedAt(const Index &tap, const Index &k) const {
    return joined(delinearize(tap, tapShape), k);
  }
  int64_t rightStride() const { return isPacked ? kPanelWidth : microkernel.columns(); }
  bool hasOneStep() const { return (tapSteps * depthSteps).is(1); }

  prim::ContractOp op;
  const CpuKernel &kernel;
  ContractionAxes axes;
  bool isPacked;
  Shape tapShape;
  Index allTaps, allDepth;
  codegen::CpuGemmAttr config;
  Microkernel microkernel;
  /// The row axes, split into those that tiles do not cross and those that they cover.
  Shape lines, covered;
  Index allRows;
  Index tapSteps, depthSteps;
  /// The accumulators of a task's tiles between steps, and a step's right operand if that is not
  /// packed.
  Pointer accumulatorBuffer, rightBuffer;
  /// Whether the accumulators are compensated. They are partial then, and have their totals beside
  /// them.
  Expr isLong;
  Pointer totalBuffer;
};

} // namespace

GemmSchedule::GemmSchedule(prim::ContractOp op, codegen::CpuGemmAttr config,
                           const CpuKernel &kernel)
    : op(op), kernel(kernel), axes(op), isPacked(loadsPanelsInPlace(op)),
      tapShape(indicesOf(op.getReduction().drop_back())), allTaps(product(tapShape)),
      allDepth(Index::of(op.getReduction().back())), config(config),
      microkernel(Microkernel::of(config.getMicrokernel())),
      lines(Indices(axes.rowShape)
                .take_front(config.getFollowsLines() ? axes.rowShape.size() - 1 : 0)),
      covered(Indices(axes.rowShape).drop_front(lines.size())), allRows(product(covered)),
      // An empty reduction still takes a step, which writes the zeros.
      tapSteps(max(ceilDiv(allTaps, config.getTapsPerStep()), 1)),
      depthSteps(max(ceilDiv(allDepth, config.getDepthPerStep()), 1)) {
  Type element = accumulatorType(op);
  int64_t tiles = hasOneStep() ? 1 : config.getTilesPerTask();
  int64_t accumulators = (tiles * microkernel.rows + microkernel.lowRows()) * microkernel.columns();
  accumulatorBuffer = kernel.scratch(element, accumulators);
  isLong = boolean(isa<FloatType>(element)) & (allTaps * allDepth > kMaxTermsPerStep);
  totalBuffer = isLong.isFalse() ? accumulatorBuffer : kernel.scratch(element, accumulators);
  if (!isPacked)
    rightBuffer = kernel.scratch(element, config.getTapsPerStep() * config.getDepthPerStep() *
                                              microkernel.columns());
}

void GemmSchedule::emit() {
  int64_t blockRows = config.getTilesPerTask() * microkernel.rows;
  Shape tasks{ceilDiv(allRows, blockRows), ceilDiv(axes.columns, microkernel.columns())};
  size_t block = config.getKeepsRows() ? 0 : 1;
  std::swap(tasks[0], tasks[block]);
  kernel.forShare(joined(joined(product(axes.batchShape), lines), tasks), [&](Indices task) {
    Indices place = task.take_back(2);
    Index first = place[block] * blockRows;
    emitTask({task[0], Shape(task.slice(1, lines.size())), first,
              pieceOf(allRows, first, blockRows),
              Strip(microkernel, axes.columns, place[1 - block])});
  });
}

Shape GemmSchedule::rowAt(const Task &task, const Index &row, const Index &column) const {
  Shape indices = axes.indicesAt(task.batch, 0, column);
  for (auto [axis, index] :
       llvm::zip_equal(axes.rowAxes, joined(task.line, delinearize(row, covered))))
    indices[axis] = index;
  return indices;
}

void GemmSchedule::emitTask(const Task &task) {
  ifThen(isLong, [&] {
    Expr zeros = Expr(0).to(totalBuffer.element()).splat(microkernel.lanes);
    forRange(0, (task.rows + microkernel.lowRows()) * microkernel.vectors,
             [&](const Index &sum) { (totalBuffer + sum * microkernel.lanes).store(zeros); });
  });
  forRange(0, tapSteps * depthSteps, [&](const Index &number) {
    Step step = stepAt(number);
    step.right = isPacked ? findPanels(task, step) : makePanels(task, step);
    microkernel.forTiles(task.rows, allRows,
                         [&](const Index &first, int64_t height, const Index &active) {
                           step.ahead = nextWeights(step, first / microkernel.rows);
                           emitTile(task, step, first, height, active);
                         });
  });
}

Step GemmSchedule::stepAt(const Index &number) const {
  Shape place = delinearize(number, {tapSteps, depthSteps});
  Index firstTap = place[0] * config.getTapsPerStep();
  Index firstK = place[1] * config.getDepthPerStep();
  Expr isLast = number == tapSteps * depthSteps - 1;
  Index stepsPerFlush =
      max(kBlockTerms / (min(allDepth, config.getDepthPerStep()) * config.getTapsPerStep()), 1);
  // The one step of an empty reduction has no terms.
  return {firstTap,
          min(pieceOf(allTaps, firstTap, config.getTapsPerStep()), allTaps),
          firstK,
          min(pieceOf(allDepth, firstK, config.getDepthPerStep()), allDepth),
          number == 0,
          isLast,
          isLong & (isLast | ((number + 1) % stepsPerFlush == 0))};
}

SmallVector<Pointer> GemmSchedule::findPanels(const Task &task, const Step &step) {
  // Panels at fixed distances share one register.
  bool areApart = !(ceilDiv(axes.columns, microkernel.lanes) % microkernel.vectors).is(0) ||
                  microkernel.columns() % kPanelWidth != 0;
  return llvm::map_to_vector(llvm::seq(microkernel.vectors), [&](int64_t vector) {
    Pointer panel = panelAt(op, axes.indicesAt(task.batch, 0, task.strip.columnOf(vector)),
                            reducedAt(step.firstTap, step.firstK));
    return areApart ? pinned(panel) : panel;
  });
}

SmallVector<Pointer> GemmSchedule::makePanels(const Task &task, const Step &step) {
  forRange(0, step.taps, [&](const Index &tap) {
    packRight(op, kernel, task.batch, task.strip, reducedAt(step.firstTap + tap, step.firstK),
              step.depth, rightBuffer + tap * step.depth * rightStride());
  });
  return llvm::map_to_vector(llvm::seq(microkernel.vectors), [&](int64_t vector) {
    return rightBuffer + vector * microkernel.lanes;
  });
}

/// Weights that are used once come from main memory. While a step's are multiplied, its tiles share
/// out the fetching of the next step's, a cache line or less for each term.
Streams GemmSchedule::nextWeights(const Step &step, const Index &tile) const {
  int64_t panels = llvm::divideCeilSigned(microkernel.columns(), kPanelWidth);
  if (!isPacked || config.getKeepsRows() || config.getTilesPerTask() < panels)
    return {};
  int64_t pieces =
      std::min<int64_t>(llvm::bit_floor<uint64_t>(config.getTilesPerTask() / panels), kPanelWidth);
  Index terms = step.taps * step.depth;
  Index panelSize = allTaps * allDepth * kPanelWidth;
  // After the last step comes the first of the next strip.
  Index toNextStrip = panelSize * (panels - 1) * Index::of(step.isLast);
  Pointer start =
      step.right.front() + (terms * kPanelWidth + toNextStrip + tile % panels * panelSize +
                            tile / panels % pieces * terms * (kPanelWidth / pieces));
  return {{start, kPanelWidth / pieces}};
}

void GemmSchedule::emitTile(const Task &task, const Step &step, const Index &first, int64_t height,
                            const Index &active) {
  auto ownRow = [&](const Index &row, const Index &column = 0) {
    return rowAt(task, task.firstRow + first + row, column);
  };
  // Rows past the end repeat the last one, and their accumulators are dropped.
  auto rows = llvm::map_to_vector(
      llvm::seq(height), [&](int64_t row) { return ownRow(row == 0 ? 0 : min(row, active - 1)); });
  if (config.getPrefetchesResult() && active.is(height))
    ifThen(step.isLast, [&] {
      EpilogueTraffic traffic(op);
      for (size_t number : llvm::seq(traffic.size()))
        for (int64_t row : llvm::seq(height))
          prefetch(traffic.tensor(number) +
                       traffic.place(number, ownRow(row, task.strip.columnOf(0))),
                   microkernel.columns());
    });

  Pointer stored = accumulatorBuffer + (hasOneStep() ? 0 : first * microkernel.columns());
  Exprs accumulators =
      multiplyTaps({op, kernel, rows}, step, microkernel.resume(step.isFirst, stored, height));
  if (hasOneStep() && active.is(height) && task.strip.unrollsEpilogue(op) &&
      (allTaps * allDepth).constant() <= kMaxDepthForRegisterEpilogue)
    return task.strip.emitEpilogue(op, kernel, rows, accumulators);
  microkernel.store(accumulators, stored);
  ifThen(step.flushes, [&] { flush(first, height); });
  ifThen(step.isLast, [&] {
    task.strip.emitEpilogue(op, kernel, active, ownRow,
                            select(isLong, totalBuffer + first * microkernel.columns(), stored));
  });
}

void GemmSchedule::flush(const Index &first, int64_t height) const {
  forRange(first * microkernel.vectors, (first + height) * microkernel.vectors,
           [&](const Index &sum) {
             Pointer total = totalBuffer + sum * microkernel.lanes;
             Pointer partial = accumulatorBuffer + sum * microkernel.lanes;
             CompensatedSum flushed =
                 CompensatedSum{total.load(microkernel.lanes), partial.load(microkernel.lanes)}
                     .flushed();
             total.store(flushed.total);
             partial.store(flushed.partial);
           });
}

Exprs GemmSchedule::multiplyTaps(const LeftRows &left, const Step &step,
                                 Carried accumulators) const {
  auto guarded = [&] {
    // A loop for each axis of the window saves dividing, and lets the outer tests be hoisted.
    Shape taps = tapSteps.is(1) ? tapShape : Shape{step.taps};
    return forEach(taps, accumulators, [&](Indices indices, Carried sofar) {
      Index tap = linearize(indices, taps);
      auto run = left.runAt(reducedAt(step.firstTap + tap, step.firstK), config.getDepthPerStep());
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
    return forEach(outer, accumulators, [&](Indices indices, Carried sofar) {
      Shape reduced = joined(indices, Shape(left.axesInRun()));
      return multiplyRun(runAt(reduced), step, linearize(indices, outer) * terms, terms, sofar);
    });
  };
  return ifElse(left.isInterior(), interior, guarded);
}

Exprs GemmSchedule::multiplyRun(const LeftRows::Run &left, const Step &step, const Index &firstTerm,
                                const Index &terms, Carried accumulators) const {
  auto ahead =
      llvm::map_to_vector(step.ahead, [&](const Stream &stream) { return stream.from(firstTerm); });
  return microkernel.forTerms(terms, accumulators, ahead, [&](const Index &k, Carried before) {
    auto right = [&](int64_t vector) {
      return (step.right[vector] + (firstTerm + k) * rightStride()).load(microkernel.lanes);
    };
    return microkernel.multiply(before, [&](int64_t row) { return left(row, k, 1); }, right);
  });
}

void tfaot::schedule(prim::ContractOp op, codegen::CpuGemmAttr config, const CpuKernel &kernel) {
  ifElse(
      config.getGemv() ? product(ContractionAxes(op).rowShape) == 1 : boolean(false),
      [&] {
        schedule(op, config.getGemv(), kernel);
        return Exprs();
      },
      [&] {
        GemmSchedule(op, config, kernel).emit();
        return Exprs();
      });
}
