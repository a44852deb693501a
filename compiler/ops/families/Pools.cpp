// Maxima and averages over a sliding window.

#include "compiler/ops/OpTable.h"
#include "compiler/ops/families/Axes.h"
#include "compiler/ops/families/Window.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

/// MaxPoolV2 has as inputs what the others have as attributes.
static Window windowOf(const Node &node, const ImageFormat &format, const Tensor &x) {
  auto steps = [&](StringRef name, size_t input) {
    return node.kind() == "MaxPoolV2" ? format.steps(name, node.integers(input))
                                      : format.stepsAttr(name);
  };
  if (node.attr("dilations"))
    node.refuse("has the attribute 'dilations', which a pool does not take");
  Window window{node, format, spatialOf(x.shape()), steps("ksize", 1), steps("strides", 2)};
  for (const Window::Axis &axis : window.axes)
    if (Index widest = max(axis.padding.before, axis.padding.after); widest.constant())
      node.require(widest < axis.taps, "its padding of {0} must be less than its window of {1}",
                   {widest, axis.taps});
  return window;
}

static Tensor pool(Combiner combiner, const Tensor &x, const Window &window, const Expr &fill) {
  return reduce(combiner, joined(x.dim(0), window.outputSizes(), x.dim(-1)), window.taps(),
                [&](Indices i, Indices tap) {
                  return window.read(x, i[0], spatialOf(i), tap, i.back(), fill);
                });
}

static Results maxPool(const Node &node, int64_t rank) {
  ImageFormat format(node, rank);
  Tensor x = format.input(0, Takes::Numbers);
  Expr least = lowest(storageType(x.dtype(), builder().getContext()), isUnsigned(x.dtype()));
  Tensor maxima = pool(Combiner::Max, x, windowOf(node, format, x), least);
  if (!isFloat(x.dtype()) || rank != 4)
    return format.output(maxima);
  // TensorFlow's kernel for images starts from the least finite number, so it never gives -inf.
  double most = x.dtype() == DType::Float32 ? std::numeric_limits<float>::max()
                                            : std::numeric_limits<double>::max();
  return format.output(map(maxima.shape(), [&](Indices i) { return max(maxima(i), -most); }));
}

/// The padding does not count towards an average.
static Results averagePool(const Node &node, int64_t rank) {
  ImageFormat format(node, rank);
  Tensor x = format.input(0, Takes::Floats);
  Window window = windowOf(node, format, x);
  Tensor sums = pool(Combiner::Add, x, window, 0);
  return format.output(map(sums.shape(), [&](Indices i) {
    return sums(i) / convert(window.tapsInside(spatialOf(i)), x.dtype());
  }));
}

static const OpFamily poolOps([](OpTable &ops) {
  for (auto [kind, rank] : {std::pair{"MaxPool", 4}, {"MaxPoolV2", 4}, {"MaxPool3D", 5}})
    ops.add(kind, [rank](const Node &node) { return maxPool(node, rank); }).needsRank(0, rank);
  for (auto [kind, rank] : {std::pair{"AvgPool", 4}, {"AvgPool3D", 5}})
    ops.add(kind, [rank](const Node &node) { return averagePool(node, rank); }).needsRank(0, rank);
});
