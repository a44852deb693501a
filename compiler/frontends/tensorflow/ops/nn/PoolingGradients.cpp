// The gradients of pools.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Pooling.h"
#include "compiler/algorithms/Window.h"
#include "compiler/frontends/tensorflow/ops/common/ImageFormat.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/common/PoolWindow.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// In a volume, TensorFlow gives the gradient to all that lies this close to the maximum.
constexpr double kTieInVolumes = 1e-5;

static Tensor pooledInput(const Node &node, const ImageFormat &format, size_t number,
                          const Window &window, Indices images) {
  Tensor pooled = format.input(number, Takes::Numbers);
  unifyShapes(node, pooled.shape(), pooledShape(window, images),
              "the dimensions of input " + Twine(number) + " and of the pool's result");
  return pooled;
}

static Results maxPoolGrad(const Node &node, WindowFrom from) {
  ImageFormat format(node, 4);
  Tensor x = format.input(0, Takes::Numbers);
  Window window = poolWindow(node, format, x.shape(), from);
  pooledInput(node, format, 1, window, x.shape());
  Tensor dy = pooledInput(node, format, 2, window, x.shape());
  return format.output(maxPoolGradient(window, x, dy));
}

static Results volumeMaxPoolGrad(const Node &node) {
  ImageFormat format(node, 5);
  Tensor x = format.input(0, Takes::Floats);
  Window window = poolWindow(node, format, x.shape());
  Tensor y = pooledInput(node, format, 1, window, x.shape());
  Tensor dy = pooledInput(node, format, 2, window, x.shape());
  node.requireSameType(x, y);
  return format.output(maxPoolGradientWithTies(window, x, y, dy, kTieInVolumes));
}

static Results averagePoolGrad(const Node &node, int64_t rank) {
  ImageFormat format(node, rank);
  Shape shape = format.channelsLast(sizesInput(node, 0));
  requireAddressable(node, shape);
  Window window = poolWindow(node, format, shape);
  Tensor dy = pooledInput(node, format, 1, window, shape);
  node.requireFloat(dy);
  return format.output(averagePoolGradient(window, shape, dy));
}

/// The positions need not lie in their windows, so this is a scatter within each image.
static Results maxPoolGradWithArgmax(const Node &node) {
  ImageFormat format(node, 4);
  Tensor x = format.input(0, Takes::Numbers);
  Window window = poolWindow(node, format, x.shape());
  Tensor dy = pooledInput(node, format, 1, window, x.shape());
  typedInput(node, 2, Takes::Integers);
  Tensor positions = pooledInput(node, format, 2, window, x.shape());
  Index area = product(x.shape().drop_front());
  Index imageStep = node.boolAttr("include_batch_in_index") ? area : Index(0);
  auto placeOf = [&](Indices i) { return Index::of(positions(i)) - i[0] * imageStep; };
  requireAll(
      node, dy.shape(), [&](Indices i) { return inBounds(placeOf(i), area); },
      "a position lies outside its image");
  auto scatterImage = [&](Indices image, ArrayRef<Buffer> dx) {
    forEach(dy.shape().drop_front(), {}, [&](Indices rest, Carried) {
      Shape from = joined(image, rest);
      Shape to = joined(image, placeOf(from));
      dx[0].store(to, dx[0].load(to) + dy(from));
      return Exprs();
    });
  };
  Tensor zeros = filled({x.dim(0), area}, 0, dy.dtype());
  return reshape(serial(x.dim(0), zeros, scatterImage).front(), x.shape());
}

static const OpFamily poolingGradientOps([](OpTable &ops) {
  ops.add("MaxPoolGrad", maxPoolGrad, WindowFrom::Attributes).needsRank(0, 4);
  ops.add("MaxPoolGradV2", maxPoolGrad, WindowFrom::Inputs).needsRank(0, 4);
  ops.add("MaxPool3DGrad", volumeMaxPoolGrad).needsRank(0, 5);
  ops.add("MaxPoolGradWithArgmax", maxPoolGradWithArgmax).needsRank(0, 4);
  for (auto [kind, rank] : {std::pair{"AvgPoolGrad", 4}, {"AvgPool3DGrad", 5}})
    ops.add(kind, [rank](const Node &node) { return averagePoolGrad(node, rank); })
        .needsRank(1, rank);
});
