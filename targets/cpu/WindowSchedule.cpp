// Pooling, depthwise convolution and column reductions: a vector of channels for each of a few
// neighbouring pixels, whose windows overlap and so share their loads.

#include "dialects/expr/Nests.h"
#include "targets/cpu/Interleave.h"
#include "targets/cpu/Schedules.h"
#include "targets/kernel/Reduce.h"
#include "targets/kernel/SlidingWindow.h"

using namespace mlir;
using namespace tfaot;

/// The pixels that are computed together at the edge of a ragged row.
constexpr int64_t kEdgePixels = 4;
/// The longest row of padding to keep in the artifact.
constexpr int64_t kMaxPaddingElements = 4096;
static_assert(kMaxPaddingElements <= kZeroElements / 2);

namespace {

/// Reads padding from a row of padding. Choosing a pointer needs no branch, and is done once for
/// all the channels.
class WindowEmitter : public Emitter {
public:
  WindowEmitter(const CpuKernel &kernel, const Lanes &lanes, Index firstChannel, prim::ReduceOp op)
      : Emitter(kernel.status, lanes), kernel(kernel), firstChannel(std::move(firstChannel)),
        channels(Index::of(op.getExtents().back())),
        sharesZeros(kernel.target.hasVirtualMemory &&
                    op.getBody().getOps<arith::SelectOp>().empty()) {}

  Expr read(const Access &access) override {
    std::optional<std::pair<Index, Index>> line = lanes.split(access.indices.front().recombine());
    if (access.guard.isTrue() || access.guard.isVector() || !line || !line->second.is(1) ||
        !matchPattern(access.fill.value(), m_Constant()))
      return Emitter::read(access);
    int64_t length = channels.constant().value_or(INT64_MAX);
    bool isShort = length <= kMaxPaddingElements;
    // Zeros take no room in the artifact, so there are enough for neighbours to share a pointer.
    bool isZero = sharesZeros && matchPattern(access.fill.value(), m_PosZeroFloat());
    Index along = (isShort ? firstChannel : 0) +
                  (isZero ? llvm::mod(line->first.constantTerm(), kZeroElements / 2) : 0);
    Pointer padding = isZero ? kernel.zeros(access.fill.type())
                             : kernel.repeated(access.fill, isShort ? length : lanes.count());
    Pointer row = select(access.guard, pointerTo(access.source) + (line->first - along), padding);
    return (row + along).loadMasked(lanes.mask(), access.fill);
  }

private:
  const CpuKernel &kernel;
  Index firstChannel, channels;
  /// A select may become a masked load, which is very slow while its page has never been touched.
  bool sharesZeros;
};

/// For windows that are known to meet no padding.
class InteriorEmitter : public Emitter {
public:
  using Emitter::Emitter;

  Expr read(const Access &access) override {
    return Emitter::read({access.source, access.indices, boolean(true), access.fill});
  }
};

class WindowSchedule {
public:
  WindowSchedule(prim::ReduceOp op, codegen::CpuWindowAttr config, const CpuKernel &kernel);
  void emit() const;

private:
  int64_t strideInTerms() const;
  void emitRagged(Indices outer, const Index &first, const Index &chunk) const;
  void emitPixels(Indices outer, Indices pixels, const Index &chunk, bool isInside = false) const;
  Exprs sum(Emitter &emitter, ArrayRef<Shape> points) const;

  prim::ReduceOp op;
  codegen::CpuWindowAttr config;
  const CpuKernel &kernel;
  Shape extents;
  /// The reduced axes, split in two.
  Shape looped, unrolled;
  VectorAxis channels;
};

} // namespace

WindowSchedule::WindowSchedule(prim::ReduceOp op, codegen::CpuWindowAttr config,
                               const CpuKernel &kernel)
    : op(op), config(config), kernel(kernel), extents(indicesOf(op.getExtents())),
      looped(indicesOf(op.getReduction().drop_back(config.getUnrolledAxes()))),
      unrolled(indicesOf(op.getReduction().take_back(config.getUnrolledAxes()))),
      channels(extents.back(), config.getLanes(), config.getChunk()) {}

/// By how many terms the window of a pixel lies beyond its neighbour's.
int64_t WindowSchedule::strideInTerms() const {
  Region &body = prim::ReduceOp(op).getBody();
  if (extents.size() < 2)
    return 1;
  for (auto read : body.getOps<prim::ReadOp>()) {
    Index position = positionOf(read);
    int64_t pixel =
        position.strideOf(body.getArgument(extents.size() - 2)).value_or(0).constantTerm();
    int64_t term = position.strideOf(body.getArguments().back()).value_or(0).constantTerm();
    if (pixel > 0 && term > 0)
      return pixel / term;
  }
  return 1;
}

Exprs WindowSchedule::sum(Emitter &emitter, ArrayRef<Shape> points) const {
  prim::ReduceOp nest = op;
  // The terms that read one element follow each other, so that it need not be kept.
  SmallVector<std::pair<int64_t, int64_t>> order;
  for (int64_t term : llvm::seq(product(unrolled).constantTerm()))
    for (int64_t point : llvm::seq(std::ssize(points)))
      order.emplace_back(term, point);
  int64_t width = unrolled.empty() ? 1 : unrolled.back().constantTerm();
  auto elementOf = [&, stride = strideInTerms()](std::pair<int64_t, int64_t> use) {
    return std::pair(use.first / width, (use.first % width) + (use.second * stride));
  };
  llvm::stable_sort(order, [&](auto a, auto b) { return elementOf(a) < elementOf(b); });

  Exprs identities(points.size(),
                   identityOf(nest.getCombiner(), accumulatorType(nest)).splat(channels.width()));
  return reduceTerms(nest.getCombiner(), looped, identities, [&](Indices outer, Carried sofar) {
    Exprs accumulators(sofar);
    for (auto [term, point] : order) {
      Shape reduced = joined(outer, delinearize(term, unrolled));
      accumulators[point] = accumulate(nest.getCombiner(), accumulators[point],
                                       emitter.terms(nest, points[point], reduced)[0]);
    }
    return accumulators;
  });
}

/// `pixels` is empty if the channels are the only axis.
void WindowSchedule::emitPixels(Indices outer, Indices pixels, const Index &chunk,
                                bool isInside) const {
  auto emitVectors = [&](int64_t vectors) {
    return [=, this](const Index &first, const Lanes &lanes) {
      SmallVector<Shape> points;
      for (size_t pixel = 0; pixel < std::max<size_t>(pixels.size(), 1); ++pixel)
        for (int64_t vector : llvm::seq(vectors))
          points.push_back(joined(joined(outer, pixels.drop_front(pixel).take_front()),
                                  first + vector * lanes.count() + lanes.offset()));
      WindowEmitter emitter(kernel, lanes, first, op);
      InteriorEmitter unguarded(kernel.status, lanes);
      Exprs totals = isInside ? sum(unguarded, points) : sum(emitter, points);
      interleave(std::ssize(points), kernel.target,
                 [&](int64_t point) { emitter.emitEpilogue(op, points[point], totals[point]); });
    };
  };
  int64_t group = config.getVectors();
  channels.forGroups(chunk, group, emitVectors(1), emitVectors(group));
}

static Shape pixelsFrom(const Index &first, int64_t count) {
  return llvm::map_to_vector<4>(llvm::seq(count), [&](int64_t pixel) { return first + pixel; });
}

/// Up to the config's number of pixels, of a width that it is not known to divide.
void WindowSchedule::emitRagged(Indices outer, const Index &first, const Index &chunk) const {
  Index width = extents[outer.size()];
  Index last = first + config.getPixels() - 1;
  SmallVector<Shape> corners;
  for (const Index &pixel : {first, last})
    for (const Index &channel : {Index(0), extents.back() - 1})
      corners.push_back(joined(outer, {pixel, channel}));
  Expr isInside = (last < width) & isInterior(op, corners);
  ifThen(isInside, [&] { emitPixels(outer, pixelsFrom(first, config.getPixels()), chunk, true); });
  ifThen(!isInside, [&] {
    Index end = min(last + 1, width);
    // The last few pixels are done together with some that come before them.
    Expr overlaps = readsOwnDest(op) ? boolean(false) : width >= kEdgePixels;
    ifThen(overlaps, [&] {
      forRange(0, ceilDiv(end - first, kEdgePixels), [&](const Index &group) {
        Index begin = asExtent(min(first + group * kEdgePixels, width - kEdgePixels));
        emitPixels(outer, pixelsFrom(begin, kEdgePixels), chunk);
      });
    });
    ifThen(!overlaps, [&] {
      forRange(first, end, [&](const Index &pixel) { emitPixels(outer, pixel, chunk); });
    });
  });
}

void WindowSchedule::emit() const {
  if (extents.size() == 1)
    return kernel.forShare(channels.chunks(), [&](Indices task) { emitPixels({}, {}, task[0]); });

  Index width = extents[extents.size() - 2];
  int64_t count = config.getPixels();
  bool isEven = (width % count).is(0);
  Shape tasks = joined(Indices(extents).drop_back(2), {channels.chunks(), ceilDiv(width, count)});
  kernel.forShare(tasks, [&](Indices task) {
    Indices outer = task.drop_back(2);
    const Index &chunk = task[outer.size()];
    Index first = task.back() * count;
    isEven ? emitPixels(outer, pixelsFrom(first, count), chunk) : emitRagged(outer, first, chunk);
  });
}

void tfaot::schedule(prim::ReduceOp op, codegen::CpuWindowAttr config, const CpuKernel &kernel) {
  WindowSchedule(op, config, kernel).emit();
}
