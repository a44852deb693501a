#include "compiler/algorithms/Pooling.h"

#include "compiler/algorithms/ScalarMath.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

Shape tfaot::pooledShape(const Window &window, Indices images) {
  return joined(images.front(), window.outputSizes(), images.back());
}

/// Padding counts as `start`. A maximum is at least that, and ignores NaN.
static Tensor pool(Combiner combiner, const Tensor &x, const Window &window, const Expr &start) {
  return reduce(combiner, pooledShape(window, x.shape()), window.taps(),
                [&](Indices i, Indices tap) {
                  Expr pixel = window.read(x, i[0], spatialOf(i), tap, i.back(), start);
                  return combiner == Combiner::Max ? orderedMax(start, pixel) : pixel;
                });
}

Tensor tfaot::maxPool(const Window &window, const Tensor &x, const Expr &start) {
  return pool(Combiner::Max, x, window, start);
}

Tensor tfaot::maxPool(const Window &window, const Tensor &x) {
  return maxPool(window, x, lowest(getElementTypeOrSelf(x.value()), isUnsigned(x.dtype())));
}

Tensor tfaot::maxPoolChannels(const Checker &checker, const Tensor &x, int64_t run) {
  const Index &channels = x.dim(-1);
  checker.require(channels % run == 0, "cannot pool {0} channels in runs of {1}", {channels, run});
  Shape shape = joined(x.shape().drop_back(), channels / run);
  return reduce(Combiner::Max, shape, Index(run), [&](Indices i, Indices k) {
    Expr first = x(joined(i.drop_back(), i.back() * run));
    return orderedMax(first, x(joined(i.drop_back(), i.back() * run + k[0])));
  });
}

/// Divides each window's element by the number of its taps that are inside the image.
static Tensor overTapsInside(const Window &window, const Tensor &pooled) {
  return map(pooled.shape(), [&](Indices i) {
    return pooled(i) / convert(window.tapsInside(spatialOf(i)), pooled.dtype());
  });
}

Tensor tfaot::sumPool(const Window &window, const Tensor &x) {
  return pool(Combiner::Add, x, window, 0);
}

Tensor tfaot::averagePool(const Window &window, const Tensor &x) {
  return overTapsInside(window, sumPool(window, x));
}

Tensor tfaot::winningTaps(const Window &window, const Tensor &images) {
  Tensor maxima = maxPool(window, images);
  Index count = product(window.taps());
  DType counter = (count <= INT32_MAX).isTrue() ? DType::Int32 : DType::Int64;
  return reduce(Combiner::Min, maxima.shape(), window.taps(), [&](Indices i, Indices tap) {
    Expr isFirst = boolean(true);
    for (auto [offset, at] : llvm::zip_equal(tap, window.pixelAt(spatialOf(i), tap)))
      isFirst = isFirst & (min(offset, at) == 0);
    Expr pixel = window.read(images, i[0], spatialOf(i), tap, i.back(), 0);
    Expr wins =
        window.isInside(spatialOf(i), tap) & ((pixel == maxima(i)) | (isNan(pixel) & isFirst));
    return select(wins, convert(linearize(tap, window.taps()), counter),
                  convert(count - 1, counter));
  });
}

namespace {

/// A pixel, a window that may cover it, and that window's place in the pooled images.
struct Covered : Window::Cover {
  Expr read(const Tensor &pooled) const { return pooled.readIf(exists, output, 0); }

  Indices pixel;
  Shape output;
};

} // namespace

/// Each pixel collects from the windows that cover it.
static Tensor sumOverCovers(const Window &window, Indices images,
                            function_ref<Expr(const Covered &)> share) {
  return reduce(Combiner::Add, images, window.maxCovers(), [&](Indices i, Indices k) {
    Window::Cover cover = window.cover(spatialOf(i), k);
    return share({cover, i, joined(i[0], cover.position, i.back())});
  });
}

Tensor tfaot::maxPoolGradient(const Window &window, const Tensor &x, const Tensor &dy) {
  Tensor winners = winningTaps(window, x);
  return sumOverCovers(window, x.shape(), [&](const Covered &at) {
    Expr wins = at.read(winners) == convert(linearize(at.tap, window.taps()), winners.dtype());
    return select(wins, at.read(dy), 0);
  });
}

Tensor tfaot::maxPoolGradientWithTies(const Window &window, const Tensor &x, const Tensor &y,
                                      const Tensor &dy, double tolerance) {
  return sumOverCovers(window, x.shape(), [&](const Covered &at) {
    Expr wins = abs(x(at.pixel) - at.read(y)) < tolerance;
    return select(wins, at.read(dy), 0);
  });
}

Tensor tfaot::averagePoolGradient(const Window &window, Indices images, const Tensor &dy) {
  Tensor shares = overTapsInside(window, dy);
  return sumOverCovers(window, images, [&](const Covered &at) { return at.read(shares); });
}
