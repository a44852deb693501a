// Convolutions by Winograd's algorithm, with all three transforms done in the cache:
//
//   for each block of tiles           transform their inputs
//     for each strip of columns       threads share blocks, or also strips
//       for each step                 transform its weights, unless the thread has kept them
//         for each point              acc[point] += inputs[point] x weights[point]
//       for each tile                 interpolate its outputs, and run the epilogue
//
// Weights are stored untransformed. That costs a little time in each run, but they come from memory
// at a quarter of the size, and nothing has to be prepared at start-up.

#include "targets/cpu/WinogradTiles.h"

using namespace mlir;
using namespace tfaot;

namespace {

/// A matrix for each point.
struct PointMatrices {
  PointMatrices() = default;
  PointMatrices(const CpuKernel &kernel, Type element, int64_t count, int64_t points, int64_t size)
      // An odd number of cache lines apart, or all points would fall into one set of the cache.
      : pointStride((llvm::divideCeilSigned(size, prim::kPanelWidth) | 1) * prim::kPanelWidth),
        copyStride(points * pointStride), start(kernel.scratch(element, count * copyStride)) {}

  PointValues at(const Index &copy, const Index &offset = 0) const {
    return {start + (copy * copyStride + offset), pointStride};
  }

  int64_t pointStride = 0, copyStride = 0;
  Pointer start;
};

struct TileBlock {
  Index batch, first, tiles;
};

/// Emits or returns what is to be fetched while the tiles from `first` on are multiplied at a
/// point.
using Lookahead = std::function<Streams(const Index &point, const Index &first)>;

class WinogradSchedule {
public:
  WinogradSchedule(prim::ContractOp op, const CpuKernel &kernel, const SlidingWindow &window,
                   const WinogradTiling &tiling);
  void emit() const;

private:
  void transformInputs(const TileBlock &block) const;
  void emitStrip(const TileBlock &block, const Index &number, const Expr &needsWeights) const;
  void multiply(const TileBlock &block, const Index &step, const PointValues &right,
                const Lookahead &lookahead) const;
  Lookahead fetchPixels(const TileBlock &block, const Index &strip, const Index &step) const;
  Lookahead fetchOperands(const TileBlock &block, const Index &strip, const Index &step) const;
  Index firstChannelOf(const Index &step) const {
    return step % stepsPerPlane * tiling.channelsPerStep;
  }
  Index channelsOf(const Index &step) const {
    return pieceOf(window.channels, firstChannelOf(step), tiling.channelsPerStep);
  }

  const CpuKernel &kernel;
  const SlidingWindow &window;
  const WinogradTiling &tiling;
  const Microkernel &microkernel;
  WinogradTiles tiles;
  Index strips, stepsPerPlane, steps;
  /// [tile][channel] for each step; [channel][column] for one step or all; [tile][column].
  PointMatrices inputs, weights, accumulators;
};

} // namespace

WinogradSchedule::WinogradSchedule(prim::ContractOp op, const CpuKernel &kernel,
                                   const SlidingWindow &window, const WinogradTiling &tiling)
    : kernel(kernel), window(window), tiling(tiling), microkernel(tiling.microkernel),
      tiles(op, kernel, window, tiling),
      strips(ceilDiv(window.contraction.columns, microkernel.columns())),
      stepsPerPlane(ceilDiv(window.channels, tiling.channelsPerStep)),
      steps(product(window.planes) * stepsPerPlane) {
  auto matrices = [&](const Index &count, int64_t size) {
    return PointMatrices(kernel, accumulatorType(op), count.constantTerm(),
                         tiling.algorithm.points(), size);
  };
  // What a low tile makes of the rows past the end is not used.
  int64_t rows = tiling.tilesPerBlock + microkernel.lowRows() - 1;
  inputs = matrices(steps, rows * tiling.channelsPerStep);
  weights = matrices(tiling.keepsWeights ? strips * steps : 1,
                     tiling.channelsPerStep * microkernel.columns());
  accumulators = matrices(1, rows * microkernel.columns());
}

void WinogradSchedule::emit() const {
  Index all = tiles.count();
  Index size = tiling.tilesPerBlock;
  // Each block transforms the weights again, so the last should not be much smaller than the rest.
  if (!tiling.keepsWeights)
    size = asExtent(ceilDiv(ceilDiv(all, ceilDiv(all, size)), microkernel.rows) * microkernel.rows);
  Index blocks = ceilDiv(all, size);
  Shape tasks{product(window.contraction.batchShape), blocks, tiling.keepsWeights ? 1 : strips};

  // What the workspace holds: the weights of a batch, or else the inputs of a block.
  kernel.forShare(tasks, Expr(Index(-1)), [&](Indices task, Carried held) {
    Index first = task[1] * size;
    TileBlock block{task[0], first, asExtent(pieceOf(all, first, size))};
    Expr needed = tiling.keepsWeights ? task[0] : task[0] * blocks + task[1];
    if (tiling.keepsWeights) {
      transformInputs(block);
      forRange(0, strips, [&](const Index &strip) { emitStrip(block, strip, needed != held[0]); });
    } else {
      ifThen(needed != held[0], [&] { transformInputs(block); });
      emitStrip(block, task[2], boolean(true));
    }
    return Exprs{needed};
  });
}

void WinogradSchedule::transformInputs(const TileBlock &block) const {
  int64_t width = tiling.channelsPerStep;
  forRange(0, block.tiles, [&](const Index &tile) {
    tiles.evaluateInputs(
        tiles.at(block.batch, block.first + tile), [&](const Index &plane, const Index &channel) {
          return inputs.at(plane * stepsPerPlane + channel / width, tile * width + channel % width);
        });
  });
}

void WinogradSchedule::emitStrip(const TileBlock &block, const Index &number,
                                 const Expr &needsWeights) const {
  Strip strip(microkernel, window.contraction.columns, number);
  forRange(0, steps, [&](const Index &step) {
    Index copy = tiling.keepsWeights ? number * steps + step : 0;
    ifThen(needsWeights, [&] {
      forEach({channelsOf(step), microkernel.vectors}, {}, [&](Indices at, Carried) {
        tiles.evaluateWeights(
            block.batch, step / stepsPerPlane, firstChannelOf(step) + at[0], strip, at[1],
            weights.at(copy, at[0] * microkernel.columns() + at[1] * microkernel.lanes));
        return Exprs();
      });
    });
    multiply(block, step, weights.at(copy),
             tiling.keepsWeights ? fetchPixels(block, number, step)
                                 : fetchOperands(block, number, step));
  });
  forRange(0, block.tiles, [&](const Index &tile) {
    tiles.emitEpilogue(tiles.at(block.batch, block.first + tile), strip,
                       accumulators.at(0, tile * microkernel.columns()));
  });
}

/// With large images, the inputs of the next block and the outputs of this one, a row of pixels for
/// each row of points. Blocks are taken to lie along a line, as most do.
Lookahead WinogradSchedule::fetchPixels(const TileBlock &block, const Index &strip,
                                        const Index &step) const {
  auto pin = [](WinogradTiles::Patch &patch) { patch.first = pinned(patch.first); };
  auto next =
      tiles.inputsOf(tiles.at(block.batch, block.first + block.tiles), step / stepsPerPlane);
  if (next)
    pin(*next);
  auto written = tiles.outputsOf(tiles.at(block.batch, block.first),
                                 Strip(microkernel, window.contraction.columns, strip));
  llvm::for_each(written, pin);

  return [=, this](const Index &point, const Index &first) {
    const auto &[vertical, horizontal] = tiling.algorithm.axes;
    Shape at = delinearize(point, {vertical.points(), horizontal.points()});
    Index part = first / microkernel.rows * horizontal.points() + at[1];
    int64_t pixels =
        llvm::divideCeilSigned(microkernel.rows * horizontal.outputs(), horizontal.points());
    if (next) {
      int64_t own = llvm::divideCeilSigned(pixels, strips.constantTerm());
      for (int64_t pixel : llvm::seq(own))
        prefetch(next->at(at[0], part * pixels + strip * own + pixel + horizontal.taps() - 1) +
                     firstChannelOf(step),
                 tiling.channelsPerStep);
    }
    ifThen((step == steps - 1) & (at[0] < vertical.outputs()), [&] {
      for (const WinogradTiles::Patch &patch : written)
        for (int64_t pixel : llvm::seq(pixels))
          prefetch(patch.at(at[0], part * pixels + pixel), microkernel.columns());
    });
    return Streams();
  };
}

/// With large weights, those of the next step, and the inputs of the next point.
Lookahead WinogradSchedule::fetchOperands(const TileBlock &block, const Index &strip,
                                          const Index &step) const {
  Index next = (step + 1) % steps;
  Strip nextStrip(microkernel, window.contraction.columns, strip + (step + 1) / steps);
  return [=, this](const Index &point, const Index &first) {
    Streams ahead = tiles.shareOfWeights(block.batch, next / stepsPerPlane, firstChannelOf(next),
                                         tiling.channelsPerStep, nextStrip, point);
    ahead.push_back({inputs.at(step, first * tiling.channelsPerStep)[point + 1], microkernel.rows,
                     Cache::First});
    return ahead;
  };
}

void WinogradSchedule::multiply(const TileBlock &block, const Index &step, const PointValues &right,
                                const Lookahead &lookahead) const {
  forRange(0, tiling.algorithm.points(), [&](const Index &point) {
    Pointer panel = pinned(right[point]);
    microkernel.forTiles(
        block.tiles, tiles.count(), [&](const Index &first, int64_t height, const Index &) {
          Pointer left = pinned(inputs.at(step, first * tiling.channelsPerStep)[point]);
          Pointer stored = accumulators.at(0, first * microkernel.columns())[point];
          Streams ahead = lookahead(point, first);
          Exprs totals = microkernel.forTerms(
              channelsOf(step), microkernel.resume(step == 0, stored, height), ahead,
              [&](const Index &k, Carried before) {
                auto right = [&](int64_t vector) {
                  return (panel + (k * microkernel.vectors + vector) * microkernel.lanes)
                      .load(microkernel.lanes);
                };
                return microkernel.multiply(
                    before,
                    [&](int64_t tile) {
                      return (left + (tile * tiling.channelsPerStep + k)).load();
                    },
                    right);
              });
          microkernel.store(totals, stored);
        });
  });
}

void tfaot::schedule(prim::ContractOp op, codegen::CpuWinogradAttr config,
                     const CpuKernel &kernel) {
  SlidingWindow window = SlidingWindow::find(op).value();
  WinogradSchedule(op, kernel, window, WinogradTiling::of(config, window)).emit();
}
