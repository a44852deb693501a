#include "targets/cpu/WinogradTiles.h"

#include "dialects/expr/Floats.h"
#include "targets/kernel/WinogradGuard.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

using namespace mlir;
using namespace tfaot;

/// Enough independent accumulators to keep the multipliers busy.
constexpr int64_t kMaxDirectAccumulators = 8;

WinogradTiles::WinogradTiles(prim::ContractOp op, const CpuKernel &kernel,
                             const SlidingWindow &window, const WinogradTiling &tiling)
    : op(op), kernel(kernel), window(window), algorithm(tiling.algorithm),
      microkernel(tiling.microkernel), hasManyTiles(tiling.keepsWeights),
      grid{product(window.images), tilesAlong(window.axes[0], algorithm.axes[0]),
           tilesAlong(window.axes[1], algorithm.axes[1])},
      paddedChannels(ceilDiv(window.channels, microkernel.lanes).constantTerm() *
                     microkernel.lanes),
      gathered(kernel.scratch(accumulatorType(op), algorithm.points() * paddedChannels)),
      outputs(kernel.scratch(accumulatorType(op), algorithm.outputs() * microkernel.columns())) {}

WinogradTiles::Tile WinogradTiles::at(const Index &batch, const Index &number) const {
  Shape place = delinearize(number, grid);
  auto origin = [&](size_t axis) {
    int64_t dilation = window.axes[axis].dilation;
    const Index &along = place[axis + 1];
    return along / dilation * (dilation * algorithm.axes[axis].outputs()) + along % dilation;
  };
  return {batch, place[0], {origin(0), origin(1)}};
}

SlidingWindow::Pair WinogradTiles::pixelOf(const Tile &tile, const Index &y, const Index &x) const {
  return {tile.origin[0] + y * window.axes[0].dilation,
          tile.origin[1] + x * window.axes[1].dilation};
}

Shape WinogradTiles::indicesOfInput(const Tile &tile, const Index &plane, const Index &y,
                                    const Index &x, const Index &channel) const {
  return joined(window.parallelAt(tile.batch, tile.image, pixelOf(tile, y, x), 0),
                window.reducedAt(plane, {0, 0}, channel));
}

/// A tile at the edge may reach past the inputs that any output needs.
static Expr isNeeded(const SlidingWindow &window, const SlidingWindow::Pair &pixel) {
  return (pixel[0] < window.axes[0].inputs()) & (pixel[1] < window.axes[1].inputs());
}

static prim::ReadOp inputReadOf(prim::ContractOp op) {
  return prim::yieldOf(op.getBody()).getValues()[0].getDefiningOp<prim::ReadOp>();
}

Access WinogradTiles::inputAt(const Tile &tile, const Index &plane, int64_t y, int64_t x,
                              const Index &channel) const {
  Emitter emitter(kernel.status);
  return Replay(prim::ContractOp(op).getBody(), indicesOfInput(tile, plane, y, x, channel), {},
                emitter)
      .access(inputReadOf(op));
}

static WinogradTiles::Patch patchOf(const Pointer &tensor,
                                    function_ref<Index(int64_t, int64_t)> at) {
  return {tensor + at(0, 0), at(1, 0) - at(0, 0), at(0, 1) - at(0, 0)};
}

std::optional<WinogradTiles::Patch> WinogradTiles::inputsOf(const Tile &tile,
                                                            const Index &plane) const {
  prim::ReadOp read = inputReadOf(op);
  if (!read || !isAffine(read.getIndices().front()) ||
      !positionOf(read).strideOf(read->getParentRegion()->getArguments().back())->is(1) ||
      (read.getGuard() && !isConvex(read.getGuard())))
    return std::nullopt;
  return patchOf(pointerTo(read.getSource()), [&](int64_t y, int64_t x) {
    return inputAt(tile, plane, y, x, 0).indices.front();
  });
}

SmallVector<WinogradTiles::Patch, 0> WinogradTiles::outputsOf(const Tile &tile,
                                                              const Strip &strip) const {
  EpilogueTraffic traffic(op);
  return llvm::map_to_vector<0>(llvm::seq(traffic.size()), [&](size_t number) {
    return patchOf(traffic.tensor(number), [&](int64_t y, int64_t x) {
      return traffic.place(number, window.parallelAt(tile.batch, tile.image, pixelOf(tile, y, x),
                                                     strip.columnOf(0)));
    });
  });
}

/// A tile that lies whole in a tensor is read there.
WinogradTiles::Patch WinogradTiles::findInputs(const Tile &tile, const Index &plane) const {
  std::optional<Patch> inPlace = inputsOf(tile, plane);
  if (!inPlace || !window.channels.is(paddedChannels))
    return gatherInputs(tile, plane);

  int64_t bottom = algorithm.axes[0].points() - 1;
  int64_t right = algorithm.axes[1].points() - 1;
  Expr isWhole = isNeeded(window, pixelOf(tile, bottom, right));
  for (int64_t y : {int64_t{0}, bottom})
    for (int64_t x : {int64_t{0}, right})
      isWhole = isWhole & inputAt(tile, plane, y, x, 0).guard &
                inputAt(tile, plane, y, x, paddedChannels - 1).guard;

  auto exprsOf = [](const Patch &patch) {
    return Exprs{patch.first.address(), patch.down, patch.across};
  };
  Exprs found = ifElse(
      isWhole, [&] { return exprsOf(*inPlace); },
      [&] { return exprsOf(gatherInputs(tile, plane)); });
  return {{found[0].value(), gathered.element()}, Index::of(found[1]), Index::of(found[2])};
}

WinogradTiles::Patch WinogradTiles::gatherInputs(const Tile &tile, const Index &plane) const {
  Shape sides{algorithm.axes[0].points(), algorithm.axes[1].points()};
  VectorAxis channels(window.channels, microkernel.lanes);
  forEach(sides, {}, [&](Indices at, Carried) {
    Pointer row = gathered + linearize(at, sides) * paddedChannels;
    Expr exists = isNeeded(window, pixelOf(tile, at[0], at[1]));
    channels.forVectors(0, [&](const Index &first, const Lanes &lanes) {
      Emitter emitter(kernel.status, lanes);
      auto input = [&] {
        Shape indices = indicesOfInput(tile, plane, at[0], at[1], first + lanes.offset());
        return Exprs{emitter.operand(op, 0, indices, {})};
      };
      auto zeros = [&] { return Exprs{Expr(0).to(row.element()).splat(lanes.count())}; };
      (row + first).store(ifElse(exists, input, zeros)[0]);
    });
    return Exprs();
  });
  return {gathered, sides[1] * paddedChannels, paddedChannels};
}

/// How many of its outputs along each axis lie in the image.
Shape WinogradTiles::outputsIn(const Tile &tile) const {
  Shape sides;
  for (auto [axis, own, origin] : llvm::zip_equal(window.axes, algorithm.axes, tile.origin))
    sides.push_back((axis.outputs % (axis.dilation * own.outputs())).is(0)
                        ? own.outputs()
                        : min(ceilDiv(axis.outputs - origin, axis.dilation), own.outputs()));
  return sides;
}

/// The sum of each vector's lanes. Two vectors share each addition.
static Exprs addLanesOfEach(Exprs vectors) {
  size_t count = vectors.size();
  int64_t lanes = vectors.front().lanes();
  for (int64_t run = lanes; run > 1; run /= 2) {
    Exprs merged;
    for (size_t first = 0; first < vectors.size(); first += 2) {
      auto halves = [&](int64_t half) -> Expr {
        auto picks = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
          return (lane / (run / 2) * run) + (half * run / 2) + (lane % (run / 2));
        });
        const Expr &second = vectors[std::min(first + 1, vectors.size() - 1)];
        return create<vector::ShuffleOp>(vectors[first].value(), second.value(), picks).getResult();
      };
      Expr low = halves(0);
      merged.push_back(low + halves(1));
    }
    vectors = merged;
  }
  return llvm::map_to_vector(llvm::seq<int64_t>(count), [&](int64_t sum) -> Expr {
    return lanes == 1
               ? vectors[sum]
               : create<vector::ExtractOp>(vectors[sum / lanes].value(), sum % lanes).getResult();
  });
}

void WinogradTiles::evaluateInputs(const Tile &tile, Destination to) const {
  int64_t lanes = microkernel.lanes;
  const Winograd &horizontal = algorithm.axes[1];
  WinogradGuard guard(algorithm, WinogradGuard::Measure::Square);
  Exprs magnitudes(guard.regions(), Expr(0).to(gathered.element()).splat(lanes));
  magnitudes =
      forRange(0, product(window.planes), magnitudes, [&](const Index &plane, Carried start) {
        Patch patch = findInputs(tile, plane);
        return forRange(0, paddedChannels / lanes, start, [&](const Index &vector, Carried before) {
          // Left alone, LLVM would keep an address for each point on the stack.
          SmallVector<Pointer> rows;
          for (int64_t y = 0; y < algorithm.axes[0].points(); ++y)
            rows.push_back(pinned(patch.first + (patch.down * y + vector * lanes)));
          PointValues values = to(plane, vector * lanes);
          values.first = pinned(values.first);
          Exprs after(before);
          algorithm.evaluateInputs(
              [&](int64_t y, int64_t x) {
                Expr input = (rows[y] + patch.across * x).load(lanes);
                guard.add(after, y, x, input);
                // The next tile's new pixels, since few of these loads can be in flight at once.
                if (hasManyTiles && x >= horizontal.taps() - 1)
                  prefetch(rows[y] + patch.across * (x + horizontal.outputs()), lanes,
                           Cache::First);
                return input;
              },
              [&](int64_t point, const Expr &value) {
                values[point].store(hasManyTiles ? value : value * algorithm.scaleAt(point));
              });
          return after;
        });
      });
  ifThen(!guard.isBalanced(addLanesOfEach(magnitudes), outputsIn(tile)), [&] {
    // Empty tiles are common, and their transform is exact.
    Shape values{product(window.planes), paddedChannels / lanes, algorithm.points()};
    Expr isSet = forEach(values, boolean(false).splat(lanes), [&](Indices at, Carried before) {
      return Exprs{before[0] | (to(at[0], at[1] * lanes)[at[2]].load(lanes) != 0)};
    })[0];
    ifThen(elementary::anyLane(isSet),
           [&] { to(0, 0)[0].store(Expr(elementary::kNaN).to(gathered.element())); });
  });
}

void WinogradTiles::evaluateWeights(const Index &batch, const Index &plane, const Index &channel,
                                    const Strip &strip, const Index &vector,
                                    const PointValues &to) const {
  PointValues values{pinned(to.first), to.stride};
  algorithm.evaluateWeights(
      [&](int64_t y, int64_t x) {
        return strip.rightAt(op, kernel, batch, vector, window.reducedAt(plane, {y, x}, channel));
      },
      [&](int64_t point, const Expr &value) {
        values[point].store(hasManyTiles ? value * algorithm.scaleAt(point) : value);
      });
}

Streams WinogradTiles::shareOfWeights(const Index &batch, const Index &plane, const Index &channel,
                                      int64_t channels, const Strip &strip,
                                      const Index &point) const {
  if (!prim::ContractOp(op).getPacked())
    return {};
  // They lie in a run of channels for each panel and tap.
  Shape runs{llvm::divideCeilSigned(microkernel.columns(), prim::kPanelWidth),
             algorithm.axes[0].taps(), algorithm.axes[1].taps()};
  auto pieces = static_cast<int64_t>(llvm::bit_floor<uint64_t>(std::clamp<int64_t>(
      algorithm.points() / product(runs).constantTerm(), 1, prim::kPanelWidth)));
  Shape run = delinearize(point / pieces % product(runs), runs);
  Index column = strip.columnOf(0) + run[0] * prim::kPanelWidth;
  Pointer start = panelAt(op, window.contraction.indicesAt(batch, 0, column),
                          window.reducedAt(plane, {run[1], run[2]}, channel));
  int64_t perTerm = prim::kPanelWidth / pieces;
  return {{pinned(start + point % pieces * channels * perTerm), perTerm}};
}

Pointer WinogradTiles::outputAt(const Index &output, const Index &vector) const {
  return outputs + (output * microkernel.vectors + vector) * microkernel.lanes;
}

/// Returns the sum of all outputs.
Expr WinogradTiles::interpolate(const PointValues &sums) const {
  int64_t lanes = microkernel.lanes;
  int64_t width = algorithm.axes[1].outputs();
  Expr zeros = Expr(0).to(outputs.element()).splat(lanes);
  return forRange(0, microkernel.vectors, zeros, [&](const Index &vector, Carried before) {
    PointValues products{pinned(sums.first + vector * lanes), sums.stride};
    Exprs totals(width);
    algorithm.interpolate(
        [&](int64_t y, int64_t x) {
          return products[y * algorithm.axes[1].points() + x].load(lanes);
        },
        [&](int64_t output, const Expr &value) {
          outputAt(output, vector).store(value);
          Expr &total = totals[output % width];
          total = total.exists() ? total + value : value;
        });
    return Exprs{before[0] + std::accumulate(totals.begin() + 1, totals.end(), totals.front())};
  })[0];
}

/// Sparse images come here for most tiles, so a few rows of outputs share each load of weights.
void WinogradTiles::sumDirectly(const Tile &tile, const Strip &strip) const {
  int64_t height = algorithm.axes[0].outputs();
  int64_t width = algorithm.axes[1].outputs();
  int64_t rows = height;
  while (rows > 1 && (height % rows != 0 || rows * width > kMaxDirectAccumulators))
    --rows;
  Expr zeros = Expr(0).to(outputs.element()).splat(microkernel.lanes);
  forRange(0, algorithm.outputs() * microkernel.vectors,
           [&](const Index &sum) { outputAt(0, sum).store(zeros); });

  forRange(0, product(window.planes), [&](const Index &plane) {
    Patch patch = gatherInputs(tile, plane);
    Shape passes{microkernel.vectors, height / rows, window.axes[0].taps, window.axes[1].taps};
    forEach(passes, {}, [&](Indices pass, Carried) {
      const Index &vector = pass[0];
      Index top = pass[1] * rows;
      Patch tap{pinned(patch.at(top + pass[2], pass[3])), patch.down, patch.across};
      auto addChannel = [&](const Index &channel, Carried before) {
        Expr weights = strip.rightAt(op, kernel, tile.batch, vector,
                                     window.reducedAt(plane, {pass[2], pass[3]}, channel));
        Exprs after(before);
        for (auto [output, sum] : llvm::enumerate(after))
          sum = mulAdd((tap.at(output / width, output % width) + channel).load(), weights, sum);
        return after;
      };
      Exprs sums = forRange(0, window.channels, Exprs(rows * width, zeros), addChannel);
      for (auto [output, sum] : llvm::enumerate(sums)) {
        Pointer total = outputAt(top * width + output, vector);
        total.store(total.load(microkernel.lanes) + sum);
      }
      return Exprs();
    });
  });
}

void WinogradTiles::emitEpilogue(const Tile &tile, const Strip &strip,
                                 const PointValues &sums) const {
  // A NaN, an infinity or an overflow spoils a whole tile, so that is done again the plain way.
  ifThen(elementary::anyLane(elementary::isNaN(interpolate(sums) * 0)),
         [&] { sumDirectly(tile, strip); });
  Shape sides = outputsIn(tile);
  forRange(0, sides[0], [&](const Index &y) {
    auto rowAt = [&](const Index &x) {
      return window.parallelAt(tile.batch, tile.image, pixelOf(tile, y, x), 0);
    };
    strip.emitEpilogue(op, kernel, sides[1], rowAt, outputAt(y * algorithm.axes[1].outputs(), 0));
  });
}
