// Maxima and averages over a sliding window.

#include "compiler/frontends/tensorflow/ops/nn/Pooling.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

static SmallVector<int64_t> poolSetting(const Node &node, StringRef name) {
  if (!node.kind().ends_with("V2"))
    return node.intsAttr(name);
  return node.integers(node.inputCount() - (name == "ksize" ? 2 : 1));
}

Window tfaot::poolWindow(const Node &node, const ImageFormat &format, Indices images) {
  auto steps = [&](StringRef name) { return format.steps(name, poolSetting(node, name)); };
  if (node.attr("dilations"))
    node.refuse("has the attribute 'dilations', which a pool does not take");
  Window window{node, format, spatialOf(images), steps("ksize"), steps("strides")};
  for (const Window::Axis &axis : window.axes)
    if (Index widest = max(axis.padding.before, axis.padding.after); widest.constant())
      node.require(widest < axis.taps, "its padding of {0} must be less than its window of {1}",
                   {widest, axis.taps});
  return window;
}

Shape tfaot::pooledShape(const Window &window, Indices images) {
  return joined(images.front(), window.outputSizes(), images.back());
}

/// Padding counts as `start`. A maximum is at least that, and passes over NaN.
static Tensor pool(Combiner combiner, const Tensor &x, const Window &window, const Expr &start) {
  return reduce(combiner, pooledShape(window, x.shape()), window.taps(),
                [&](Indices i, Indices tap) {
                  Expr pixel = window.read(x, i[0], spatialOf(i), tap, i.back(), start);
                  return combiner == Combiner::Max ? orderedMax(start, pixel) : pixel;
                });
}

static Expr leastOf(const Tensor &x) {
  return lowest(getElementTypeOrSelf(x.value()), isUnsigned(x.dtype()));
}

Tensor tfaot::winningTaps(const Window &window, const Tensor &images) {
  Tensor maxima = pool(Combiner::Max, images, window, leastOf(images));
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

/// TensorFlow pools across channels only in runs that tile them, and one pixel at a time. NaN wins
/// only as the first of its run.
static Tensor maxAcrossChannels(const Node &node, const ImageFormat &format, const Tensor &x) {
  SmallVector<int64_t> sizes = poolSetting(node, "ksize");
  int64_t run = sizes[format.channelAxis()];
  if (sizes != poolSetting(node, "strides") || llvm::count(sizes, 1) != 3)
    node.refuse("pools across channels, so its strides must be its window, and that of one pixel");
  node.require(x.dim(3) % run == 0, "cannot pool {0} channels in runs of {1}", {x.dim(3), run});
  return reduce(Combiner::Max, replaced(x.shape(), 3, x.dim(3) / run), Index(run),
                [&](Indices i, Indices k) {
                  Expr first = x(replaced(i, 3, i[3] * run));
                  return orderedMax(first, x(replaced(i, 3, i[3] * run + k[0])));
                });
}

static Results maxPool(const Node &node, int64_t rank) {
  ImageFormat format(node, rank);
  Tensor x = format.input(0, Takes::Numbers);
  SmallVector<int64_t> sizes = poolSetting(node, "ksize");
  if (rank == 4 && sizes.size() == 4 && sizes[format.channelAxis()] > 1)
    return format.output(maxAcrossChannels(node, format, x));
  Expr start = rank == 4 ? leastFinite(node, x.dtype()) : leastOf(x);
  return format.output(pool(Combiner::Max, x, poolWindow(node, format, x.shape()), start));
}

static Results maxPoolWithArgmax(const Node &node) {
  ImageFormat format(node, 4);
  Tensor x = format.input(0, Takes::Numbers);
  DType placeType = integerTypeAttr(node, "Targmax", DType::Int64);
  bool countsImages = node.boolAttr("include_batch_in_index", false);
  Window window = poolWindow(node, format, x.shape());
  Tensor winners = winningTaps(window, x);
  auto winner = [&](Indices i) {
    Shape tap = delinearize(Index::of(winners(i)), window.taps());
    return joined(i[0], window.pixelAt(spatialOf(i), tap), i[3]);
  };
  Tensor places = map(winners.shape(), [&](Indices i) {
    Shape pixel = replaced(winner(i), 0, countsImages ? i[0] : Index(0));
    return convert(linearize(pixel, x.shape()), placeType);
  });
  return {map(winners.shape(), [&](Indices i) { return x.readPadded(winner(i), 0); }), places};
}

/// The padding does not count towards an average.
static Results averagePool(const Node &node, int64_t rank) {
  ImageFormat format(node, rank);
  Tensor x = format.input(0, Takes::Floats);
  Window window = poolWindow(node, format, x.shape());
  Tensor sums = pool(Combiner::Add, x, window, 0);
  return format.output(map(sums.shape(), [&](Indices i) {
    return sums(i) / convert(window.tapsInside(spatialOf(i)), x.dtype());
  }));
}

static const OpFamily poolingOps([](OpTable &ops) {
  for (auto [kind, rank] : {std::pair{"MaxPool", 4}, {"MaxPoolV2", 4}, {"MaxPool3D", 5}})
    ops.add(kind, [rank](const Node &node) { return maxPool(node, rank); }).needsRank(0, rank);
  ops.add("MaxPoolWithArgmax", maxPoolWithArgmax).needsRank(0, 4);
  for (auto [kind, rank] : {std::pair{"AvgPool", 4}, {"AvgPool3D", 5}})
    ops.add(kind, [rank](const Node &node) { return averagePool(node, rank); }).needsRank(0, rank);
});
