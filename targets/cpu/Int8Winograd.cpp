// Two neighbouring outputs have the inputs d0 to d3, and the taps g0 to g2:
//
//   m0 = (d0 - d2) * g0              y0 = m0 + (m1 + m2) / 2
//   m1 = (d1 + d2) * (g0 + g1 + g2)  y1 = (m1 - m2) / 2 - m3
//   m2 = (d2 - d1) * (g0 - g1 + g2)
//   m3 = (d1 - d3) * g2
//
// Each m is a GEMM over the channels and the other taps, whose rows are such pairs.

#include "targets/cpu/Int8Winograd.h"

#include "targets/cpu/Int8Tiles.h"
#include "targets/cpu/LeftRows.h"
#include "targets/kernel/SlidingWindow.h"

using namespace mlir;
using namespace tfaot;

constexpr int64_t kPoints = 4, kTaps = 3;
/// With more terms in an m, a sum of two could overflow before it is halved.
constexpr int64_t kMaxPlaneTerms = INT32_MAX / (2 * kPoints * UINT8_MAX * 128);

static Shape pairShapeOf(const SlidingWindow &window) {
  return {product(window.images), window.axes[0].outputs, ceilDiv(window.axes[1].outputs, 2)};
}

static int64_t planeTermsOf(const SlidingWindow &window) {
  return (product(window.planes) * window.axes[0].taps * window.channels).constantTerm();
}

namespace {

class Int8Winograd : Int8Tiles {
public:
  Int8Winograd(prim::ContractOp op, codegen::CpuInt8GemmAttr config, const CpuKernel &kernel,
               const SlidingWindow &window)
      : Int8Tiles(op, config, kernel, planeTermsOf(window), kPoints), window(window),
        pairs(pairShapeOf(window)), lines{product(window.planes), window.axes[0].taps},
        lineQuads(window.channels / prim::kQuad) {}

  void emit() const {
    forTasks(
        product(pairs), [&](const RowBlock &block) { transformInputs(block); },
        [&](const RowBlock &block, const Index &strip) { emitTask(block, strip); });
  }

private:
  void forPairs(const RowBlock &block, function_ref<void(const Index &, Indices)> body) const;
  Shape parallelAt(const RowBlock &block, Indices pair, const Index &x, const Index &column) const {
    return window.parallelAt(block.batch, pair[0], {pair[1], x}, column);
  }
  void transformInputs(const RowBlock &block) const;
  Pointer transformWeights(ArrayRef<Pointer> panels) const;
  void emitTask(const RowBlock &block, const Index &strip) const;

  SlidingWindow window;
  /// `lines` are the axes of the reduction but for the three taps and the channels.
  Shape pairs, lines;
  Index lineQuads;
};

} // namespace

static Expr asHalves(const Expr &pairs) { return pairs.bitsAs(builder().getI16Type()); }
static Expr asWords(const Expr &halves) { return halves.bitsAs(builder().getI32Type()); }

/// `body` takes the pair's number in the block, and its indices.
void Int8Winograd::forPairs(const RowBlock &block,
                            function_ref<void(const Index &, Indices)> body) const {
  forPoints(pairs, block.first, block.first + block.rows, {}, [&](Indices pair, Carried) {
    body(linearize(pair, pairs) - block.first, pair);
    return Exprs();
  });
}

void Int8Winograd::transformInputs(const RowBlock &block) const {
  int64_t bytes = tile.lanes * prim::kQuad;
  forPairs(block, [&](const Index &number, Indices pair) {
    // In an odd width, the last input is used only by an output that is dropped.
    LeftRows inputs(op, kernel, llvm::map_to_vector(llvm::seq(kPoints), [&](int64_t point) {
                      Index x = min(pair[2] * 2 + point, window.axes[1].inputs() - 1);
                      return parallelAt(block, pair, x, 0);
                    }));
    forEach(lines, {}, [&](Indices line, Carried) {
      LeftRows::Run run =
          inputs.runAt(window.reducedAt(line[0], {line[1], 0}, 0), window.channels.constantTerm());
      forRange(0, lineQuads / tile.lanes, [&](const Index &vector) {
        Exprs quadsOf = llvm::map_to_vector(llvm::seq(kPoints), [&](int64_t point) {
          return asWords(run(point, vector * bytes, bytes).to(builder().getI8Type()));
        });
        Index place = linearize(line, lines) * lineQuads + vector * tile.lanes;
        for (int64_t part : llvm::seq(dot.parts())) {
          Exprs d = llvm::map_to_vector(
              quadsOf, [&](const Expr &each) { return asHalves(dot.leftPart(each, part)); });
          Exprs points{d[0] - d[2], d[1] + d[2], d[2] - d[1], d[1] - d[3]};
          for (auto [plane, point] : llvm::enumerate(points))
            (leftAt(plane, part, number) + place).store(asWords(point));
        }
      });
      return Exprs();
    });
  });
}

Pointer Int8Winograd::transformWeights(ArrayRef<Pointer> panels) const {
  Pointer buffer = makeRightBuffer();
  Shape reduction = indicesOf(prim::ContractOp(op).getReduction());
  forEach(joined(lines, lineQuads), {}, [&](Indices at, Carried) {
    Index quad = linearize(at, joined(lines, lineQuads));
    for (auto [vector, panel] : llvm::enumerate(panels)) {
      Exprs quadsOf = llvm::map_to_vector(llvm::seq(kTaps), [&](int64_t tap) {
        Index term =
            linearize(window.reducedAt(at[0], {at[1], tap}, at[2] * prim::kQuad), reduction);
        return (panel + term / prim::kQuad * prim::kPanelWidth).load(tile.lanes);
      });
      for (int64_t part : llvm::seq(dot.parts())) {
        Exprs g = llvm::map_to_vector(
            quadsOf, [&](const Expr &each) { return asHalves(dot.rightPart(each, part)); });
        Expr ends = g[0] + g[2];
        Exprs points{g[0], ends + g[1], ends - g[1], g[2]};
        for (auto [plane, point] : llvm::enumerate(points))
          (buffer + rightPlace(plane, quad, part, static_cast<int64_t>(vector)))
              .storeAligned(asWords(point));
      }
    }
    return Exprs();
  });
  return buffer;
}

void Int8Winograd::emitTask(const RowBlock &block, const Index &strip) const {
  SmallVector<Pointer> panels = findPanels(block, strip);
  Pointer weights = transformWeights(panels);
  forRange(0, kPoints, [&](const Index &plane) {
    tile.forTiles(block.rows, product(pairs), [&](const Index &first, int64_t height, auto &) {
      tile.store(multiply(plane, first, height, rightIn(weights, plane), panels.front()),
                 accumulatorsAt(plane, first));
    });
  });
  forColumns(strip, [&](const Index &column, const Lanes &lanes) {
    forPairs(block, [&](const Index &number, Indices pair) {
      Exprs m = llvm::map_to_vector(llvm::seq(kPoints), [&](int64_t plane) {
        return (accumulatorsAt(plane, number) + column).load(lanes.count());
      });
      auto emitOutput = [&](const Index &x, const Expr &total) {
        Index own = strip * tile.columns() + column + lanes.offset();
        Emitter(kernel.status, lanes).emitEpilogue(op, parallelAt(block, pair, x, own), total);
      };
      Index x = pair[2] * 2;
      emitOutput(x, m[0] + ((m[1] + m[2]) >> 1));
      ifThen(x + 1 < window.axes[1].outputs,
             [&] { emitOutput(x + 1, ((m[1] - m[2]) >> 1) - m[3]); });
    });
  });
}

std::optional<Index> tfaot::countWinogradPairs(prim::ContractOp op) {
  std::optional<SlidingWindow> window = SlidingWindow::match(op);
  if (!window || window->axes[1].taps != kTaps || window->axes[1].dilation != 1 ||
      planeTermsOf(*window) > kMaxPlaneTerms)
    return std::nullopt;
  return product(pairShapeOf(*window));
}

bool tfaot::runsInt8Winograd(prim::ContractOp op, const CpuTarget &target, int64_t lanes) {
  Index channels = Index::of(op.getReduction().back());
  return DotProduct(op, target, lanes).parts() == 2 && (channels % (lanes * prim::kQuad)).is(0);
}

void tfaot::scheduleInt8Winograd(prim::ContractOp op, codegen::CpuInt8GemmAttr config,
                                 const CpuKernel &kernel) {
  Int8Winograd(op, config, kernel, SlidingWindow::match(op).value()).emit();
}
