// Convolutions: dense, grouped, depthwise and morphological.

#include "compiler/algorithms/Convolution.h"
#include "compiler/algorithms/Axes.h"
#include "compiler/frontends/tensorflow/ops/common/ImageFormat.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// Convolves `x`, whose channels are last, with input 1.
static Tensor convolve(const Node &node, const ImageFormat &format, Convolution::Kind kind,
                       const Tensor &x) {
  node.requireSameType(x, node.input(1));
  const Tensor &filter = node.input(1, x.rank());
  Convolution conv(node, kind, x.shape(), filter.shape(), format.windowOptions());
  return format.output(conv.forward(x, filter));
}

static Results convolution(const Node &node, int64_t rank) {
  ImageFormat format(node, rank);
  return convolve(node, format, Convolution::Kind::Dense, format.input(0, Takes::Numbers));
}

/// Conv has any number of batch axes.
static Results generalConvolution(const Node &node) {
  const Tensor &filter = node.input(1, node.input(1).rank() == 5 ? 5 : 4);
  int64_t batchAxes = node.intAttr("batch_dims");
  if (batchAxes < 0)
    node.refuse("has batch_dims=" + Twine(batchAxes) + ", which must not be negative");
  const Tensor &x = typedInput(node, 0, Takes::Numbers, batchAxes + filter.rank() - 1);
  StringRef layout = node.choiceAttr("data_format", {"CHANNELS_LAST", "CHANNELS_FIRST"});
  ImageFormat format(node, filter.rank(), layout == "CHANNELS_FIRST");
  Indices batch = x.shape().take_front(batchAxes);
  Tensor images =
      format.channelsLast(reshape(x, joined(product(batch), x.shape().drop_front(batchAxes))));
  if (int64_t groups = node.intAttr("groups"); groups != 1)
    node.unify(images.dim(-1), groups * filter.dim(-2), kChannelCounts);
  Tensor y = convolve(node, format, Convolution::Kind::Dense, images);
  return reshape(y, joined(batch, y.shape().drop_front()));
}

static Results depthwiseConvolution(const Node &node) {
  ImageFormat format(node, 4);
  return convolve(node, format, Convolution::Kind::Depthwise, format.input(0, Takes::Floats));
}

static Results dilation(const Node &node) {
  ImageFormat format(node, 4);
  Tensor x = format.input(0, Takes::Numbers);
  const Tensor &filter = node.input(1, /*rank=*/3);
  node.requireSameType(x, filter);
  return dilate(node, x, filter, format.windowOptions(), lowestFinite(node, x.dtype()));
}

static const OpFamily convolutionOps([](OpTable &ops) {
  for (auto [kind, rank] : {std::pair{"Conv2D", 4}, {"Conv3D", 5}})
    ops.add(kind, [rank](const Node &node) { return convolution(node, rank); })
        .needsRank(0, rank)
        .needsRank(1, rank);
  ops.add("Conv", generalConvolution);
  ops.add("DepthwiseConv2dNative", depthwiseConvolution).needsRank(0, 4).needsRank(1, 4);
  ops.add("Dilation2D", dilation).needsRank(0, 4).needsRank(1, 3);
});
