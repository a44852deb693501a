// Matrix products and convolutions, as one loop nest:
//
//   for each task                     a block of rows and a strip of columns; threads share these
//     for each step                   a piece of the reduction, whose weights stay in the cache
//       for each register tile        a few rows
//         for each tap                one pointer for each row, to the input or to zeros
//           for each k                sums[row][vector] += left[row][k] * right[k][vector]
//         after the last step         finish each element
//
// The left factor is read where it lies, so a convolution copies no patches.

#include "dialects/expr/Nests.h"
#include "dialects/support/Elements.h"
#include "targets/cpu/ContractionTiling.h"
#include "targets/cpu/Schedules.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace tfaot;
using prim::kPanelWidth;

/// A longer `finish` is a loop over a row's vectors, to keep the code small.
constexpr size_t kMostUnrolledFinishOps = 24;

namespace {

struct Task {
  Index batch, firstTile, tiles, firstVector;
};

struct Step {
  Index firstTap, taps, firstK, depth;
  Expr isFirst, isLast;
  /// For each vector of the tile, where its weights for this step start.
  SmallVector<Pointer> right;
};

class ContractionSchedule {
public:
  ContractionSchedule(prim::ContractOp op, const CpuKernel &kernel);
  void emit();

private:
  void emitTask(const Task &task);
  Step stepAt(const Index &number) const;
  Index columnOf(const Task &task, int64_t vector) const;
  SmallVector<Pointer> findPanels(const Task &task, const Step &step);
  SmallVector<Pointer> packRight(const Task &task, const Step &step);
  void emitTile(const Task &task, const Step &step, const Index &tile);
  Exprs multiplyTap(ArrayRef<Shape> rows, const Step &step, const Index &tap, Carried sums,
                    function_ref<void(const Index &)> prefetch);
  std::function<Expr(const Index &)> leftRow(const Shape &row, const Index &tap,
                                             const Index &firstK);
  std::function<void(const Index &)> prefetcher(const Step &step, const Index &tile) const;
  void finishTile(const Task &task, const Index &firstRow, const Pointer &sums);

  Shape reducedAt(const Index &tap, const Index &k) const {
    return joined(delinearize(tap, tapShape), k);
  }
  int64_t rightStride() const { return isPacked ? kPanelWidth : tiling.columns(); }

  prim::ContractOp op;
  const CpuKernel &kernel;
  ContractionAxes axes;
  Type element;
  bool isPacked;
  Shape tapShape;
  Index allRows, allVectors, allTaps, allDepth;
  Index tapSteps, depthSteps;
  ContractionTiling tiling{};
  /// The sums of a task's tiles between steps, and a step's right factor if that is not packed.
  Pointer sumBuffer, rightBuffer;
};

} // namespace

/// The same pointer, in a register. LLVM's strength reduction would otherwise move the arithmetic
/// that found it, divisions and all, into the innermost loop.
static Pointer pinned(const Pointer &pointer) {
  Value address = pointer.address();
  auto copy =
      create<LLVM::InlineAsmOp>(address.getType(), address, "", "=r,0", /*has_side_effects=*/false,
                                /*is_align_stack=*/false, LLVM::tailcallkind::TailCallKind::None,
                                LLVM::AsmDialectAttr(), ArrayAttr());
  return {copy.getRes(), pointer.element()};
}

ContractionSchedule::ContractionSchedule(prim::ContractOp op, const CpuKernel &kernel)
    : op(op), kernel(kernel), axes(op), element(accumulatorType(op)), isPacked(op.getPacked()),
      tapShape(indicesOf(op.getReduction().drop_back())), allRows(product(axes.rowShape)),
      allTaps(product(tapShape)), allDepth(Index::of(op.getReduction().back())) {
  tiling = chooseTiling({allRows.constant(), axes.columns.constant(), allDepth.constant(),
                         allTaps.constant(), bytesPerElement(element), isPacked},
                        kernel.target);
  allVectors = ceilDiv(axes.columns, tiling.lanes);
  // An empty reduction still takes a step, which writes the zeros.
  tapSteps = max(ceilDiv(allTaps, tiling.tapsPerStep), 1);
  depthSteps = max(ceilDiv(allDepth, tiling.depthPerStep), 1);

  int64_t tiles = (tapSteps * depthSteps).is(1) ? 1 : tiling.tilesPerTask;
  sumBuffer = kernel.scratch(element, tiles * tiling.rows * tiling.columns());
  if (!isPacked)
    rightBuffer =
        kernel.scratch(element, tiling.tapsPerStep * tiling.depthPerStep * tiling.columns());
}

void ContractionSchedule::emit() {
  Index allTiles = ceilDiv(allRows, tiling.rows);
  Shape tasks{product(axes.batchShape), ceilDiv(allTiles, tiling.tilesPerTask),
              ceilDiv(allVectors, tiling.vectors)};
  size_t block = tiling.keepsRows ? 1 : 2;
  size_t strip = tiling.keepsRows ? 2 : 1;
  std::swap(tasks[1], tasks[block]);
  kernel.forShare(tasks, [&](Indices task) {
    Index firstTile = task[block] * tiling.tilesPerTask;
    Index tiles = (allTiles % tiling.tilesPerTask).is(0)
                      ? tiling.tilesPerTask
                      : min(allTiles - firstTile, tiling.tilesPerTask);
    emitTask({task[0], firstTile, tiles, task[strip] * tiling.vectors});
  });
}

void ContractionSchedule::emitTask(const Task &task) {
  forRange(0, tapSteps * depthSteps, [&](const Index &number) {
    Step step = stepAt(number);
    step.right = isPacked ? findPanels(task, step) : packRight(task, step);
    forRange(0, task.tiles, [&](const Index &tile) { emitTile(task, step, tile); });
  });
}

Step ContractionSchedule::stepAt(const Index &number) const {
  Shape place = delinearize(number, {tapSteps, depthSteps});
  Index firstTap = place[0] * tiling.tapsPerStep;
  Index firstK = place[1] * tiling.depthPerStep;
  return {firstTap,    min(allTaps - firstTap, tiling.tapsPerStep),
          firstK,      min(allDepth - firstK, tiling.depthPerStep),
          number == 0, number == tapSteps * depthSteps - 1};
}

/// Vectors past the edge repeat the last one, and their sums are dropped.
Index ContractionSchedule::columnOf(const Task &task, int64_t vector) const {
  Index number = task.firstVector + vector;
  bool isRagged = !(allVectors % tiling.vectors).is(0);
  return (isRagged ? min(number, allVectors - 1) : number) * tiling.lanes;
}

SmallVector<Pointer> ContractionSchedule::findPanels(const Task &task, const Step &step) {
  auto read = prim::yieldOf(op.getBody()).getValues()[1].getDefiningOp<prim::ReadOp>();
  SmallVector<Pointer> panels;
  for (int64_t vector = 0; vector < tiling.vectors; ++vector) {
    Shape indices = joined(axes.indicesAt(task.batch, 0, columnOf(task, vector)),
                           reducedAt(step.firstTap, step.firstK));
    Index place = Replay(op.getBody(), indices).index(read.getIndices().front());
    Pointer panel = pointerTo(read.getSource()) + place.recombine();
    // Panels at fixed distances share one register.
    bool isApart = !(allVectors % tiling.vectors).is(0) || tiling.columns() % kPanelWidth != 0;
    panels.push_back(isApart ? pinned(panel) : panel);
  }
  return panels;
}

SmallVector<Pointer> ContractionSchedule::packRight(const Task &task, const Step &step) {
  SmallVector<Pointer> strips;
  for (int64_t vector = 0; vector < tiling.vectors; ++vector)
    strips.push_back(rightBuffer + vector * tiling.lanes);
  forRange(0, tiling.vectors, [&](const Index &vector) {
    Index first = min(task.firstVector + vector, allVectors - 1) * tiling.lanes;
    Lanes lanes(tiling.lanes);
    if (!(axes.columns % tiling.lanes).is(0))
      lanes = lanes.limitedTo(axes.columns - first);
    Shape parallel = axes.indicesAt(task.batch, 0, first + lanes.offset());
    forEach({step.taps, step.depth}, {}, [&](Indices term, Carried) {
      Shape reduced = reducedAt(step.firstTap + term[0], step.firstK + term[1]);
      Index place = (term[0] * step.depth + term[1]) * rightStride() + vector * tiling.lanes;
      (rightBuffer + place).store(Emitter(kernel.status, lanes).factor(op, 1, parallel, reduced));
      return Exprs();
    });
  });
  return strips;
}

void ContractionSchedule::emitTile(const Task &task, const Step &step, const Index &tile) {
  Index firstRow = (task.firstTile + tile) * tiling.rows;
  SmallVector<Shape> rows;
  // Rows past the edge repeat the last one too.
  for (int64_t row = 0; row < tiling.rows; ++row) {
    bool isRagged = row > 0 && !(allRows % tiling.rows).is(0);
    Index number = isRagged ? min(firstRow + row, allRows - 1) : firstRow + row;
    rows.push_back(axes.indicesAt(task.batch, number, 0));
  }

  int64_t count = tiling.rows * tiling.vectors;
  bool hasOneStep = step.isFirst.isTrue() && step.isLast.isTrue();
  Pointer stored = sumBuffer + (hasOneStep ? 0 : tile * count * tiling.lanes);
  auto zeros = [&] { return Exprs(count, Expr(0).to(element).splat(tiling.lanes)); };
  Exprs sums = ifElse(step.isFirst, zeros, [&] {
    return llvm::map_to_vector(llvm::seq(count), [&](int64_t sum) {
      return (stored + sum * tiling.lanes).load(tiling.lanes);
    });
  });
  auto prefetch = prefetcher(step, tile);
  // A loop for each axis of the window saves dividing, and lets the outer tests be hoisted.
  Shape taps = tapSteps.is(1) ? tapShape : Shape{step.taps};
  sums = forEach(taps, sums, [&](Indices tap, Carried sofar) {
    return multiplyTap(rows, step, linearize(tap, taps), sofar, prefetch);
  });
  for (auto [number, sum] : llvm::enumerate(sums))
    (stored + number * tiling.lanes).store(sum);
  ifThen(step.isLast, [&] { finishTile(task, firstRow, stored); });
}

Exprs ContractionSchedule::multiplyTap(ArrayRef<Shape> rows, const Step &step, const Index &tap,
                                       Carried sums, function_ref<void(const Index &)> prefetch) {
  auto left = llvm::map_to_vector(
      rows, [&](const Shape &row) { return leftRow(row, step.firstTap + tap, step.firstK); });
  // Even three rounds stay a loop: unrolled, LLVM puts all the loads first and spills the sums.
  return forRange(0, step.depth, sums, [&](const Index &k, Carried before) {
    Index term = tap * step.depth + k;
    prefetch(term);
    Exprs right;
    for (const Pointer &weights : step.right)
      right.push_back((weights + term * rightStride()).load(tiling.lanes));
    Exprs after;
    for (const auto &row : left) {
      Expr broadcast = row(k).splat(tiling.lanes);
      for (const Expr &weights : right)
        after.push_back(mulAdd(broadcast, weights, before[after.size()]));
    }
    return after;
  });
}

/// The left factor of one row and tap, as a function of k.
std::function<Expr(const Index &)> ContractionSchedule::leftRow(const Shape &row, const Index &tap,
                                                                const Index &firstK) {
  auto read = prim::yieldOf(op.getBody()).getValues()[0].getDefiningOp<prim::ReadOp>();
  Value depthIndex = op.getBody().getArguments().back();
  std::optional<Index> stride = read ? positionOf(read).strideOf(depthIndex) : std::nullopt;
  bool isPlain = stride && (stride->is(1) || allDepth.is(1));
  if (isPlain && read.getGuard())
    isPlain =
        !prim::dependsOn(read.getGuard(), depthIndex) && matchPattern(read.getFill(), m_Constant());
  if (!isPlain)
    return [=, this](const Index &k) {
      return Emitter(kernel.status).factor(op, 0, row, reducedAt(tap, firstK + k));
    };

  Emitter emitter(kernel.status);
  Access access =
      Replay(op.getBody(), joined(row, reducedAt(tap, firstK)), {}, emitter).access(read);
  Pointer start = pointerTo(access.source) + access.indices.front().recombine();
  if (!access.guard.isTrue())
    start = select(access.guard, start, kernel.repeated(access.fill, tiling.depthPerStep));
  return [start = pinned(start)](const Index &k) { return (start + k).load(); };
}

/// Weights that are used once come from main memory. While a step's are multiplied, its tiles share
/// out the fetching of the next step's, a cache line or less for each term.
std::function<void(const Index &)> ContractionSchedule::prefetcher(const Step &step,
                                                                   const Index &tile) const {
  int64_t panels = llvm::divideCeilSigned(tiling.columns(), kPanelWidth);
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
  return [=](const Index &term) {
    constexpr uint32_t kSecondLevel = 2;
    create<LLVM::Prefetch>((start + term * (kPanelWidth / pieces)).address(), /*rw=*/0U,
                           kSecondLevel, /*cache=*/1U);
  };
}

void ContractionSchedule::finishTile(const Task &task, const Index &firstRow, const Pointer &sums) {
  Index rows = (allRows % tiling.rows).is(0) ? tiling.rows : min(allRows - firstRow, tiling.rows);
  Index wholeVectors = axes.columns / tiling.lanes - task.firstVector;
  Index rest = axes.columns % tiling.lanes;
  bool isRagged = !(axes.columns % tiling.columns()).is(0);
  Lanes whole(tiling.lanes);

  forRange(0, rows, [&](const Index &row) {
    auto finish = [&](const Index &vector, const Lanes &lanes) {
      Index column = (task.firstVector + vector) * tiling.lanes + lanes.offset();
      Expr total = (sums + (row * tiling.vectors + vector) * tiling.lanes).load(tiling.lanes);
      Emitter(kernel.status, lanes)
          .finish(op, axes.indicesAt(task.batch, firstRow + row, column), total);
    };
    if (!isRagged && llvm::range_size(op.getFinish().getOps()) <= kMostUnrolledFinishOps) {
      for (int64_t vector = 0; vector < tiling.vectors; ++vector)
        finish(vector, whole);
      return;
    }
    forRange(0, isRagged ? min(wholeVectors, tiling.vectors) : tiling.vectors,
             [&](const Index &vector) { finish(vector, whole); });
    ifThen((rest > 0) & (wholeVectors < tiling.vectors),
           [&] { finish(wholeVectors, whole.limitedTo(rest)); });
  });
}

void tfaot::scheduleContraction(prim::ContractOp op, const CpuKernel &kernel) {
  scheduleOneRowOr(op, kernel, [&] { ContractionSchedule(op, kernel).emit(); });
}
