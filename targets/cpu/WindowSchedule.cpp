// Pooling, depthwise convolution and sums down columns: a vector of channels for each of a few
// neighbouring pixels, whose windows overlap and so share their loads.

#include "dialects/expr/Nests.h"
#include "targets/cpu/Interleave.h"
#include "targets/cpu/Schedules.h"
#include "targets/kernel/Reduce.h"

using namespace mlir;
using namespace tfaot;

/// Up to 3x3 is unrolled whole; of a window up to 7 wide, a row.
constexpr int64_t kMostUnrolledTerms = 9;
/// Enough independent sums to hide the latency of an addition.
constexpr int64_t kFewestPixels = 4;
/// Terms in a thread's smallest piece of work.
constexpr int64_t kChunkTerms = 8192;
/// The longest row of padding to keep in the artifact.
constexpr int64_t kMostPaddingElements = 4096;

namespace {

/// Reads padding from a row of padding. Choosing a pointer needs no branch, and is done once for
/// all the channels.
class WindowEmitter : public Emitter {
public:
  WindowEmitter(const CpuKernel &kernel, const Lanes &lanes, Index firstChannel, Index channels)
      : Emitter(kernel.status, lanes), kernel(kernel), firstChannel(std::move(firstChannel)),
        channels(std::move(channels)) {}

  Expr read(const Access &access) override {
    std::optional<std::pair<Index, Index>> line = lanes.split(access.indices.front().recombine());
    if (access.guard.isTrue() || access.guard.isVector() || !line || !line->second.is(1) ||
        !matchPattern(access.fill.value(), m_Constant()))
      return Emitter::read(access);
    int64_t length = channels.constant().value_or(INT64_MAX);
    bool isShort = length <= kMostPaddingElements;
    Index along = isShort ? firstChannel : 0;
    Pointer padding = kernel.repeated(access.fill, isShort ? length : lanes.count());
    Pointer row = select(access.guard, pointerTo(access.source) + (line->first - along), padding);
    return (row + along).loadMasked(lanes.mask(), access.fill);
  }

private:
  const CpuKernel &kernel;
  Index firstChannel, channels;
};

class WindowSchedule {
public:
  WindowSchedule(prim::ReduceOp op, const CpuKernel &kernel);
  void emit() const;

private:
  int64_t choosePixels(const Index &width) const;
  void emitPixels(Indices outer, Indices pixels, const Index &chunk) const;

  prim::ReduceOp op;
  const CpuKernel &kernel;
  Shape extents;
  /// The reduced axes, split in two.
  Shape looped, unrolled;
  VectorAxis channels;
};

} // namespace

static VectorAxis channelAxis(prim::ReduceOp op, const CpuKernel &kernel) {
  Index extent = Index::of(op.getExtents().back());
  int64_t terms = product(indicesOf(op.getReduction())).constant().value_or(kChunkTerms);
  return {extent, kernel.lanesFor(accumulatorType(op), extent),
          std::max<int64_t>(kChunkTerms / std::max<int64_t>(terms, 1), 1)};
}

WindowSchedule::WindowSchedule(prim::ReduceOp op, const CpuKernel &kernel)
    : op(op), kernel(kernel), extents(indicesOf(op.getExtents())),
      looped(indicesOf(op.getReduction())), channels(channelAxis(op, kernel)) {
  while (!looped.empty() &&
         (product(unrolled) * looped.back()).constant().value_or(INT64_MAX) <= kMostUnrolledTerms)
    unrolled.insert(unrolled.begin(), looped.pop_back_val());
}

/// A count that divides the width needs no second copy of the code.
int64_t WindowSchedule::choosePixels(const Index &width) const {
  if (unrolled.empty())
    return 1;
  for (int64_t pixels = kFewestPixels; pixels < 2 * kFewestPixels; ++pixels)
    if ((width % pixels).is(0))
      return pixels;
  return std::clamp<int64_t>(width.constant().value_or(kFewestPixels), 1, kFewestPixels);
}

/// `pixels` is empty if the channels are the only axis.
void WindowSchedule::emitPixels(Indices outer, Indices pixels, const Index &chunk) const {
  prim::ReduceOp nest = op;
  channels.forVectors(chunk, [&](const Index &first, const Lanes &lanes) {
    WindowEmitter emitter(kernel, lanes, first, extents.back());
    auto point = [&](size_t pixel) {
      Indices position = pixels.empty() ? pixels : pixels.slice(pixel, 1);
      return joined(joined(outer, position), first + lanes.offset());
    };
    Exprs identities(std::max<size_t>(pixels.size(), 1),
                     identityOf(nest.getCombiner(), accumulatorType(nest)).splat(lanes.count()));
    Exprs totals =
        reduceTerms(nest.getCombiner(), looped, identities, [&](Indices outerTerm, Carried sofar) {
          Exprs sums(sofar);
          for (int64_t term = 0; term < product(unrolled).constant(); ++term) {
            Shape reduced = joined(outerTerm, delinearize(term, unrolled));
            for (auto [pixel, sum] : llvm::enumerate(sums))
              sum = accumulate(nest.getCombiner(), sum,
                               emitter.terms(nest, point(pixel), reduced)[0]);
          }
          return sums;
        });
    interleave(std::ssize(totals), kernel.target,
               [&](int64_t pixel) { emitter.finish(nest, point(pixel), totals[pixel]); });
  });
}

void WindowSchedule::emit() const {
  if (extents.size() == 1)
    return kernel.forShare(channels.chunks(), [&](Indices task) { emitPixels({}, {}, task[0]); });

  Index width = extents[extents.size() - 2];
  int64_t count = choosePixels(width);
  Shape tasks = joined(Indices(extents).drop_back(2), {channels.chunks(), ceilDiv(width, count)});
  kernel.forShare(tasks, [&](Indices task) {
    Indices outer = task.drop_back(2);
    const Index &chunk = task[outer.size()];
    Index first = task.back() * count;
    Shape pixels;
    for (int64_t pixel = 0; pixel < count; ++pixel)
      pixels.push_back(first + pixel);
    Expr isWhole = (width % count == 0).isTrue() ? boolean(true) : first + count <= width;
    ifThen(isWhole, [&] { emitPixels(outer, pixels, chunk); });
    ifThen(!isWhole, [&] {
      forRange(first, width, [&](const Index &pixel) { emitPixels(outer, pixel, chunk); });
    });
  });
}

void tfaot::scheduleWindow(prim::ReduceOp op, const CpuKernel &kernel) {
  WindowSchedule(op, kernel).emit();
}
