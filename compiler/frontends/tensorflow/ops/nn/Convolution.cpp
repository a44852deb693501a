// Convolutions: dense, grouped, depthwise and morphological.

#include "compiler/frontends/tensorflow/ops/nn/Convolution.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

constexpr llvm::StringLiteral kChannels = "the numbers of channels in its input and its filter";

/// An input with an open number of channels takes it from the filter, and so has one group.
static int64_t countGroups(const Index &inputChannels, const Index &filterChannels) {
  int64_t channels = inputChannels.constant().value_or(0);
  int64_t each = filterChannels.constant().value_or(0);
  return each == 0 || channels <= each || channels % each != 0 ? 1 : channels / each;
}

Convolution::Convolution(const Node &node, const ImageFormat &format, Kind kind, Indices inputShape,
                         Indices filterShape)
    : input(inputShape), filter(filterShape),
      window(node, format, spatialOf(input), filterShape.drop_back(2),
             format.stepsAttr("strides")) {
  const Index &depth = filterShape.drop_back().back();
  if (kind == Kind::Dense) {
    node.require(depth > 0, "its filter has no input channels");
    groups = countGroups(input.back(), depth);
    node.require(filter.back() % groups == 0, "{0} output channels cannot make {1} equal groups",
                 {filter.back(), groups});
  }
  input.back() = node.unify(input.back(), groups * depth, kChannels);
  Index channels = kind == Kind::Dense ? filter.back() : input.back() * filter.back();
  output = joined(input.front(), window.outputSizes(), channels);
}

Shape Convolution::grouped(const Index &channels) const {
  return groups == 1 ? Shape{channels} : Shape{groups, channels};
}

Index Convolution::groupAt(Indices indices) const {
  return groups == 1 ? Index(0) : indices.drop_back().back();
}

static const Tensor &filterFor(const Node &node, const Tensor &images) {
  node.requireSameType(images, node.input(1));
  return node.input(1, images.rank());
}

static Tensor convolve(const Node &node, const ImageFormat &format, const Tensor &x) {
  const Tensor &filter = filterFor(node, x);
  Convolution conv(node, format, Convolution::Kind::Dense, x.shape(), filter.shape());
  Shape shape = joined(Indices(conv.output).drop_back(), conv.grouped(conv.width()));
  Tensor sums = contract(shape, filter.shape().drop_back(), [&](Indices i, Indices k) {
    Index channel = conv.groupAt(i) * filter.dim(-2) + k.back();
    return std::pair{conv.window.read(x, i[0], i.slice(1, x.rank() - 2), k.drop_back(), channel, 0),
                     filter(joined(k, conv.groupAt(i) * conv.width() + i.back()))};
  });
  return format.output(reshape(sums, conv.output));
}

static Results convolution(const Node &node, int64_t rank) {
  ImageFormat format(node, rank);
  return convolve(node, format, format.input(0, Takes::Numbers));
}

/// Conv has any number of batch axes.
static Results generalConvolution(const Node &node) {
  const Tensor &filter = node.input(1, node.input(1).rank() == 5 ? 5 : 4);
  int64_t batchAxes = node.intAttr("batch_dims", 1);
  if (batchAxes < 0)
    node.refuse("has batch_dims=" + Twine(batchAxes) + ", which must not be negative");
  const Tensor &x = typedInput(node, 0, Takes::Numbers, batchAxes + filter.rank() - 1);
  StringRef layout = node.choiceAttr("data_format", {"CHANNELS_LAST", "CHANNELS_FIRST"});
  ImageFormat format(node, filter.rank(), layout == "CHANNELS_FIRST");
  Indices batch = x.shape().take_front(batchAxes);
  Tensor images =
      format.channelsLast(reshape(x, joined(product(batch), x.shape().drop_front(batchAxes))));
  if (int64_t groups = node.intAttr("groups", 1); groups != 1)
    node.unify(images.dim(-1), groups * filter.dim(-2), kChannels);
  Tensor y = convolve(node, format, images);
  return reshape(y, joined(batch, y.shape().drop_front()));
}

static Results depthwiseConvolution(const Node &node) {
  ImageFormat format(node, 4);
  Tensor x = format.input(0, Takes::Floats);
  const Tensor &filter = filterFor(node, x);
  Convolution conv(node, format, Convolution::Kind::Depthwise, x.shape(), filter.shape());
  const Index &multiplier = filter.dim(3);
  return format.output(
      reduce(prim::Combiner::Add, conv.output, conv.window.taps(), [&](Indices i, Indices k) {
        Index channel = i.back() / multiplier;
        Expr pixel = conv.window.read(x, i[0], spatialOf(i), k, channel, 0);
        return pixel * filter(joined(k, {channel, i.back() % multiplier}));
      }));
}

/// The greatest sum of a pixel and a weight. NaN is passed over.
static Results dilation(const Node &node) {
  ImageFormat format(node, 4);
  Tensor x = format.input(0, Takes::Numbers);
  const Tensor &filter = node.input(1, /*rank=*/3);
  node.requireSameType(x, filter);
  Window window(node, format, spatialOf(x.shape()), filter.shape().drop_back(),
                format.stepsAttr("strides"));
  Shape shape =
      joined(x.dim(0), window.outputSizes(), node.unify(x.dim(3), filter.dim(2), kChannels));
  return reduce(prim::Combiner::Max, shape, window.taps(), [&](Indices i, Indices k) {
    Expr sum = window.read(x, i[0], spatialOf(i), k, i[3], 0) + filter(joined(k, i[3]));
    Expr least = leastFinite(node, x.dtype());
    return select(window.isInside(spatialOf(i), k) & (sum > least), sum, least);
  });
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
