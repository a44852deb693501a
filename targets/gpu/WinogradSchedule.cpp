// 3 x 3 convolutions by Winograd's algorithm, with all three transforms in one kernel. A tile's
// rows are patches of 2 x 2 outputs, and each slice of the group multiplies at one point:
//
//   for each step of 8 channels
//     each item transforms one channel of one patch, and of one column of weights
//     fetch the next step's; inputs come for two steps at once, which is a cache line of a pixel
//     acc[point] += inputs[point] x weights[point]
//   mark the patches whose inputs are unbalanced, which are summed directly
//   interpolate each patch from the accumulators of all slices, and run the epilogue

#include "targets/gpu/WinogradSchedule.h"

#include "dialects/expr/Floats.h"
#include "dialects/expr/Nests.h"
#include "targets/gpu/GemmLayout.h"
#include "targets/gpu/Schedules.h"
#include "targets/kernel/WinogradGuard.h"

#include <numeric>

using namespace mlir;
using namespace tfaot;

constexpr int64_t kTaps = 3;
constexpr int64_t kOutputs = 2;
constexpr int64_t kInputs = kOutputs + kTaps - 1;
constexpr int64_t kStepsPerFetch = 2;

namespace {

class WinogradKernel {
public:
  WinogradKernel(prim::ContractOp op, Emitter &emitter, const GemmLayout &layout,
                 const SlidingWindow &window)
      : op(op), emitter(emitter), layout(layout), window(window), element(accumulatorType(op)),
        grid(winogradGrid(window)), patches{product(grid), layout.tile.rows.length()},
        columns{window.contraction.columns, layout.tile.columns.length()},
        channels{window.channels, kStepsPerFetch * kWinogradDepth},
        steps(product(window.planes) * channels.tiles() * kStepsPerFetch),
        item(layout.tile, layout.left.panel, layout.right.panel, element),
        memory("panels", element, layout.sharedElements) {}

  Launch emit() const;

private:
  /// Which tile is being computed.
  struct Place {
    Index batch, firstPatch, firstColumn;
  };

  void emitTile(const Place &place) const;
  SlidingWindow::Pair pixelOf(Indices patch, const Index &y, const Index &x) const {
    return {patch[1] * kOutputs + y, patch[2] * kOutputs + x};
  }
  Expr evaluateIf(const Expr &exists, function_ref<Exprs()> evaluate, int64_t lanes) const;
  Exprs fetchInputs(const Place &place, const Index &fetchNumber) const;
  Exprs fetchWeights(const Place &place, const Index &step) const;
  Exprs fetch(const Place &place, const Index &step, Carried before) const;
  SharedArray panelOf(size_t operand, const Index &point) const;
  void transform(Carried inputs, Carried weights) const;
  Exprs measure(Carried magnitudes, Carried inputs) const;
  Exprs markUnbalanced(const Place &place, Carried magnitudes, Carried accumulators) const;
  Exprs directSums(const Place &place, Indices patch, const Index &column, int64_t lanes) const;
  void emitEpilogue(const Place &place, const Index &number, const Index &column,
                    Carried accumulators) const;

  prim::ContractOp op;
  Emitter &emitter;
  GemmLayout layout;
  const SlidingWindow &window;
  WinogradTile algorithm{{Winograd(kInputs, kTaps), Winograd(kInputs, kTaps)}};
  WinogradGuard guard{algorithm, WinogradGuard::Measure::Absolute};
  Type element;
  Shape grid;
  TiledAxis patches, columns, channels;
  Index steps;
  TileItem item;
  SharedArray memory;
};

} // namespace

std::optional<SlidingWindow> tfaot::winogradWindowOf(prim::ContractOp op) {
  std::optional<SlidingWindow> window = SlidingWindow::find(op);
  auto fits = [](const SlidingWindow::Axis &axis) {
    return axis.taps == kTaps && axis.dilation == 1;
  };
  if (window && window->isDeep() && (window->channels % kStepsPerFetch).is(0) &&
      product(window->planes).constant() > 0 &&
      (product(window->planes) * window->channels).constant() <= kMaxPlainTerms &&
      llvm::all_of(window->axes, fits) && accumulatorType(op).isF32())
    return window;
  return std::nullopt;
}

Shape tfaot::winogradGrid(const SlidingWindow &window) {
  return {product(window.images), ceilDiv(window.axes[0].outputs, kOutputs),
          ceilDiv(window.axes[1].outputs, kOutputs)};
}

Launch tfaot::schedule(prim::ContractOp op, codegen::GpuWinogradAttr config,
                       const GpuKernel &kernel) {
  return WinogradKernel(op, kernel.emitter, GemmLayout::of(config), winogradWindowOf(op).value())
      .emit();
}

/// A launch counts its groups by rows of the contraction. An odd side makes more patches than a
/// quarter of those, so where sizes are dynamic a group may have to take a second tile.
Launch WinogradKernel::emit() const {
  Index rows = product(window.contraction.rowShape);
  int64_t rowsPerGroup = patches.tile * kOutputs * kOutputs;
  if (std::optional<int64_t> tiles = patches.tiles().constant(); tiles && rows.constant())
    while (rowsPerGroup > 1 && ceilDiv(rows, rowsPerGroup).constantTerm() < *tiles)
      --rowsPerGroup;
  Index groups = ceilDiv(rows, rowsPerGroup);
  Shape group =
      delinearize(groupNumber(), {product(window.contraction.batchShape), groups, columns.tiles()});
  Index turns = groups.is(patches.tiles()) ? 1 : ceilDiv(patches.tiles() - group[1], groups);
  forRange(0, turns, [&](const Index &turn) {
    emitTile({group[0], (turn * groups + group[1]) * patches.tile, group[2] * columns.tile});
  });
  return {layout.tile.groupSize(), {1, rowsPerGroup, columns.tile}};
}

/// The products come last in the loop. Were there a barrier after them, LLVM would sink them past
/// it and keep all their operands in registers.
void WinogradKernel::emitTile(const Place &place) const {
  Exprs state = item.zeros();
  size_t accumulators = state.size();
  size_t regions = guard.regions();
  Exprs inputs = fetchInputs(place, 0);
  state.append(measure(Exprs(regions, Expr(0).to(element)), inputs));
  state.append(inputs);
  state.append(fetchWeights(place, 0));
  state = forRange(0, steps, state, [&](const Index &step, Carried before) {
    Carried operands = before.drop_front(accumulators + regions);
    barrier();
    transform(operands.take_front(kWinogradPoints), operands.drop_front(kWinogradPoints));
    barrier();
    Exprs fetched = ifElse(
        step + 1 < steps, [&] { return fetch(place, step + 1, operands); },
        [&] { return Exprs(operands); });
    Exprs after = item.addProducts(panelOf(0, item.slice), panelOf(1, item.slice), 0,
                                   kWinogradDepth, before.take_front(accumulators));
    // Measuring this step's inputs would keep them in registers. The last step's count twice.
    after.append(measure(before.slice(accumulators, regions), fetched));
    after.append(fetched);
    return after;
  });
  Exprs marked = markUnbalanced(place, Carried(state).slice(accumulators, regions),
                                Carried(state).take_front(accumulators));
  item.exchange(
      marked, memory, layout.sharedElements, (columns.extent % kVec4).is(0) ? kVec4 : 1,
      /*unrolls=*/false, [&](const Index &row, const Index &column, Carried accumulators) {
        emitEpilogue(place, place.firstPatch + row, place.firstColumn + column, accumulators);
      });
}

Expr WinogradKernel::evaluateIf(const Expr &exists, function_ref<Exprs()> evaluate,
                                int64_t lanes) const {
  return ifElse(
      exists, [&] { return Exprs{vectorOf(evaluate())}; },
      [&] { return Exprs{Expr(0).to(element).splat(lanes)}; })[0];
}

/// A vec4 for each pixel of the item's patch, with its channel of each step.
Exprs WinogradKernel::fetchInputs(const Place &place, const Index &fetchNumber) const {
  Index slot = min(item.number / kWinogradDepth, patches.tile - 1);
  Shape patch = delinearize(patches.clamp(place.firstPatch + slot), grid);
  Index first = fetchNumber % channels.tiles() * channels.tile +
                item.number % kWinogradDepth * kStepsPerFetch;
  return llvm::map_to_vector(llvm::seq(kWinogradPoints), [&](int64_t point) {
    SlidingWindow::Pair pixel = pixelOf(patch, point / kInputs, point % kInputs);
    // A patch at the edge may reach past the inputs that any output needs.
    Expr exists = channels.contains(first);
    for (auto [axis, along] : llvm::zip_equal(window.axes, pixel))
      if (!(axis.outputs % kOutputs).is(0))
        exists = exists & (along < axis.inputs());
    auto inputAt = [&](int64_t step) {
      return emitter.operand(
          op, 0, window.parallelAt(place.batch, patch[0], pixel, 0),
          window.reducedAt(fetchNumber / channels.tiles(), {0, 0}, first + step));
    };
    return evaluateIf(
        exists, [&] { return llvm::map_to_vector(llvm::seq(kStepsPerFetch), inputAt); },
        kStepsPerFetch);
  });
}

/// The inputs, with this step's in their first lane, and then the weights.
Exprs WinogradKernel::fetch(const Place &place, const Index &step, Carried before) const {
  auto takeSecond = [](const Expr &vec) { return laneOf(vec, 1).splat(kStepsPerFetch); };
  Exprs operands = ifElse(
      step % kStepsPerFetch == 0, [&] { return fetchInputs(place, step / kStepsPerFetch); },
      [&] { return Exprs(llvm::map_range(before.take_front(kWinogradPoints), takeSecond)); });
  operands.append(fetchWeights(place, step));
  return operands;
}

Exprs WinogradKernel::fetchWeights(const Place &place, const Index &step) const {
  Index fetchNumber = step / kStepsPerFetch;
  Index column = columns.clamp(place.firstColumn + item.number % columns.tile);
  Index channel = fetchNumber % channels.tiles() * channels.tile +
                  item.number / columns.tile * kStepsPerFetch + step % kStepsPerFetch;
  Shape point = window.contraction.indicesAt(place.batch, 0, column);
  auto weightAt = [&](int64_t tap) {
    return emitter.operand(
        op, 1, point,
        window.reducedAt(fetchNumber / channels.tiles(), {tap / kTaps, tap % kTaps}, channel));
  };
  return ifElse(
      channels.contains(channel),
      [&] { return llvm::map_to_vector(llvm::seq(kTaps * kTaps), weightAt); },
      [&] { return Exprs(kTaps * kTaps, Expr(0).to(element)); });
}

SharedArray WinogradKernel::panelOf(size_t operand, const Index &point) const {
  int64_t leftSize = layout.left.panel.size();
  return memory + point * (leftSize + layout.right.panel.size()) + (operand == 0 ? 0 : leftSize);
}

void WinogradKernel::transform(Carried inputs, Carried weights) const {
  Index slot = item.number / kWinogradDepth;
  ifThen(slot < patches.tile, [&] {
    Index place = layout.left.panel.placeOf(slot, item.number % kWinogradDepth);
    algorithm.evaluateInputs(
        [&](int64_t y, int64_t x) { return laneOf(inputs[(y * kInputs) + x], 0); },
        [&](int64_t point, const Expr &value) { panelOf(0, point).store(place, value); });
  });
  Index place = layout.right.panel.placeOf(item.number % columns.tile, item.number / columns.tile);
  algorithm.evaluateWeights([&](int64_t y, int64_t x) { return weights[(y * kTaps) + x]; },
                            [&](int64_t point, const Expr &value) {
                              panelOf(1, point).store(place, value * algorithm.scaleAt(point));
                            });
}

Exprs WinogradKernel::measure(Carried magnitudes, Carried inputs) const {
  Exprs after(magnitudes);
  for (int64_t point : llvm::seq(kWinogradPoints))
    guard.add(after, point / kInputs, point % kInputs, laneOf(inputs[point], 0));
  return after;
}

/// Makes the accumulators of an unbalanced patch NaN. Each item has the magnitudes of some channels
/// of one patch.
Exprs WinogradKernel::markUnbalanced(const Place &place, Carried magnitudes,
                                     Carried accumulators) const {
  int64_t regions = guard.regions();
  SharedArray marks = memory + layout.tile.groupSize() * regions;
  barrier();
  memory.store(item.number * regions, vectorOf(magnitudes));
  barrier();
  ifThen(item.number < patches.tile, [&] {
    auto partOf = [&](int64_t part) {
      // Neighbouring items start in different banks.
      Index own = item.number * kWinogradDepth + (item.number + part) % kWinogradDepth;
      return memory.load(own * regions, regions);
    };
    Expr all = partOf(0);
    for (int64_t part = 1; part < kWinogradDepth; ++part)
      all = all + partOf(part);
    Shape patch = delinearize(patches.clamp(place.firstPatch + item.number), grid);
    auto [top, left] = pixelOf(patch, 0, 0);
    Expr isBalanced = guard.isBalanced(
        llvm::map_to_vector(llvm::seq(regions), [&](int64_t lane) { return laneOf(all, lane); }),
        {window.axes[0].outputs - top, window.axes[1].outputs - left});
    marks.store(item.number, select(isBalanced, Expr(0).to(element), elementary::kNaN));
  });
  barrier();
  return item.addToRows(accumulators, [&](const Index &row) { return marks.load(row); });
}

Exprs WinogradKernel::directSums(const Place &place, Indices patch, const Index &column,
                                 int64_t lanes) const {
  Shape terms{product(window.planes), kTaps, kTaps, window.channels};
  Exprs zeros(kOutputs * kOutputs, Expr(0).to(element).splat(lanes));
  return forRange(0, product(terms), zeros, [&](const Index &number, Carried before) {
    Shape term = delinearize(number, terms);
    Shape reduced = window.reducedAt(term[0], {term[1], term[2]}, term[3]);
    Expr weights = vectorOf(llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
      return emitter.operand(op, 1, window.contraction.indicesAt(place.batch, 0, column + lane),
                             reduced);
    }));
    Exprs accumulators(before);
    for (auto [output, sum] : llvm::enumerate(accumulators)) {
      SlidingWindow::Pair pixel = pixelOf(patch, output / kOutputs, output % kOutputs);
      for (auto [axis, along] : llvm::zip_equal(window.axes, pixel))
        along = TiledAxis{axis.outputs, kOutputs}.clamp(along);
      Shape point = window.parallelAt(place.batch, patch[0], pixel, 0);
      sum = mulAdd(emitter.operand(op, 0, point, reduced), weights, sum);
    }
    return accumulators;
  });
}

void WinogradKernel::emitEpilogue(const Place &place, const Index &number, const Index &column,
                                  Carried accumulators) const {
  Expr hasPatch = patches.contains(number);
  ifThen(hasPatch & columns.contains(column), [&] {
    Shape patch = delinearize(number, grid);
    int64_t lanes = accumulators.front().lanes();
    Exprs outputs(kOutputs * kOutputs);
    algorithm.interpolate([&](int64_t y, int64_t x) { return accumulators[(y * kInputs) + x]; },
                          [&](int64_t output, const Expr &value) { outputs[output] = value; });
    // A NaN, an infinity or an overflow spoils a whole patch, so that is done again the plain way.
    Expr vec = std::accumulate(outputs.begin() + 1, outputs.end(), outputs.front());
    Expr total = laneOf(vec, 0);
    for (int64_t lane = 1; lane < lanes; ++lane)
      total = total + laneOf(vec, lane);
    outputs = ifElse(
        total * 0 != 0, [&] { return directSums(place, patch, column, lanes); },
        [&] { return outputs; });

    for (auto [output, totals] : llvm::enumerate(outputs)) {
      SlidingWindow::Pair pixel = pixelOf(patch, output / kOutputs, output % kOutputs);
      Expr exists = boolean(true);
      for (auto [axis, along] : llvm::zip_equal(window.axes, pixel))
        exists = exists & TiledAxis{axis.outputs, kOutputs}.contains(along);
      ifThen(exists, [&] {
        for (int64_t lane = 0; lane < lanes; ++lane)
          emitter.emitEpilogue(op, window.parallelAt(place.batch, patch[0], pixel, column + lane),
                               laneOf(totals, lane));
      });
    }
  });
}
