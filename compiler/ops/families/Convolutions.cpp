// Convolutions: dense, grouped, depthwise and transposed.

#include "compiler/ops/OpTable.h"
#include "compiler/ops/families/Axes.h"
#include "compiler/ops/families/Window.h"

using namespace mlir;
using namespace tfaot;

constexpr llvm::StringLiteral kChannels = "the numbers of channels in its input and its filter";

/// A filter is [taps..., input channels, output channels].
static const Tensor &filterFor(const Node &node, const Tensor &images) {
  node.requireSameType(images, node.input(1));
  return node.input(1, images.rank());
}

static Window windowOf(const Node &node, const ImageFormat &format, Indices sizes,
                       const Tensor &filter) {
  return {node, format, sizes, filter.shape().drop_back(2), format.stepsAttr("strides")};
}

/// An input with an open number of channels takes it from the filter, and so has one group.
static int64_t countGroups(const Node &node, const Tensor &x, const Tensor &filter) {
  node.require(filter.dim(-2) > 0, "its filter has no input channels");
  int64_t channels = x.dim(-1).constant().value_or(0);
  int64_t each = filter.dim(-2).constant().value_or(0);
  if (each == 0 || channels <= each || channels % each != 0) {
    node.unify(x.dim(-1), filter.dim(-2), kChannels);
    return 1;
  }
  int64_t groups = channels / each;
  node.require(filter.dim(-1) % groups == 0, "{0} output channels cannot make {1} equal groups",
               {filter.dim(-1), groups});
  return groups;
}

static Results convolution(const Node &node, int64_t rank) {
  ImageFormat format(node, rank);
  Tensor x = format.input(0, Takes::Numbers);
  const Tensor &filter = filterFor(node, x);
  int64_t groups = countGroups(node, x, filter);
  Window window = windowOf(node, format, spatialOf(x.shape()), filter);

  Shape pixels = joined(x.dim(0), window.outputSizes());
  Index width = filter.dim(-1) / groups;
  Shape shape = groups == 1 ? joined(pixels, width) : joined(pixels, {groups, width});
  Tensor sums = contract(shape, filter.shape().drop_back(), [&](Indices i, Indices k) {
    Index group = groups == 1 ? Index(0) : i[rank - 1];
    Index channel = group * filter.dim(-2) + k.back();
    return std::pair{window.read(x, i[0], i.slice(1, rank - 2), k.drop_back(), channel, 0),
                     filter(joined(k, group * width + i.back()))};
  });
  return format.output(reshape(sums, joined(pixels, filter.dim(-1))));
}

static Results depthwiseConvolution(const Node &node) {
  ImageFormat format(node, 4);
  Tensor x = format.input(0, Takes::Floats);
  const Tensor &filter = filterFor(node, x);
  Index channels = node.unify(x.dim(-1), filter.dim(2), kChannels);
  const Index &multiplier = filter.dim(3);
  Window window = windowOf(node, format, spatialOf(x.shape()), filter);

  Shape shape = joined(x.dim(0), window.outputSizes(), channels * multiplier);
  return format.output(reduce(prim::Combiner::Add, shape, window.taps(), [&](Indices i, Indices k) {
    Index channel = i.back() / multiplier;
    Expr pixel = window.read(x, i[0], spatialOf(i), k, channel, 0);
    return pixel * filter(joined(k, {channel, i.back() % multiplier}));
  }));
}

namespace {
/// One axis of a transposed convolution. Outputs that are a stride apart meet the same taps, so
/// each such phase is a small convolution by itself, and no zeros are inserted between the inputs.
/// Counted from the start of the padding, an output is `block * stride + phase`.
struct PhasedAxis : Window::Axis {
  /// How many inputs apart a phase's taps are.
  Index step() const { return stride.is(1) ? dilation : Index(1); }
  Index tapsPerPhase() const { return ceilDiv(span(), stride * step()); }
  /// Where in the window a phase has that tap. It may be in a gap, or past the end.
  Index offsetOf(const Index &phase, const Index &tap) const {
    return phase + tap * stride * step();
  }
  /// Blocks that hold only padding are not computed, so this is where the first output falls.
  Index lead() const { return padding.before % stride; }
  Index blocks() const { return ceilDiv(lead() + inputSize, stride); }
  Index sourceOf(const Index &block, const Index &tap) const {
    return padding.before / stride + block - tap * step();
  }
};
} // namespace

/// The filter as [phases..., taps..., the node's input channels, its output channels].
static Tensor splitIntoPhases(const Tensor &filter, const PhasedAxis &y, const PhasedAxis &x) {
  Shape shape{y.stride, x.stride, y.tapsPerPhase(), x.tapsPerPhase(), filter.dim(3), filter.dim(2)};
  return map(shape, [&](Indices i) {
    Index down = y.offsetOf(i[0], i[2]);
    Index across = x.offsetOf(i[1], i[3]);
    Expr isTap =
        (down < y.span()) & (across < x.span()) & (down % y.dilation + across % x.dilation == 0);
    return filter.readIf(isTap, {down / y.dilation, across / x.dilation, i[5], i[4]}, 0);
  });
}

/// Input 0 has the result's height and width, alone or as part of its whole shape.
static Shape transposedSizes(const Node &node, const ImageFormat &format, const Index &batch,
                             const Index &channels) {
  Shape sizes = sizesInput(node, 0);
  if (sizes.size() == 2)
    return sizes;
  if (sizes.size() != 4)
    node.refuse("input 0 must hold 2 or 4 sizes, and holds " + Twine(sizes.size()));
  node.unify(sizes[0], batch, "the batch sizes of its result and its input");
  node.unify(sizes[format.channelAxis()], channels,
             "the numbers of channels in its result and its filter");
  return Shape(format.spatial<Index>(sizes));
}

static Results transposedConvolution(const Node &node) {
  ImageFormat format(node, 4);
  Tensor images = format.input(2, Takes::Numbers);
  const Tensor &filter = filterFor(node, images);
  const Index &batch = images.dim(0);
  const Index &channels = filter.dim(2);
  node.unify(images.dim(-1), filter.dim(3), kChannels);
  Shape sizes = transposedSizes(node, format, batch, channels);
  Window forward = windowOf(node, format, sizes, filter);
  unifyShapes(node, spatialOf(images.shape()), forward.outputSizes(),
              "the size of its input and the one that its result implies");

  PhasedAxis y{forward.axes[0]};
  PhasedAxis x{forward.axes[1]};
  Tensor weights = splitIntoPhases(filter, y, x);
  Shape shape{y.stride, x.stride, batch, y.blocks(), x.blocks(), channels};
  Tensor phases = contract(shape, weights.shape().slice(2, 3), [&](Indices i, Indices k) {
    Shape source{y.sourceOf(i[3], k[0]), x.sourceOf(i[4], k[1])};
    Expr inside = inBounds(source, spatialOf(images.shape()));
    return std::pair{images.readIf(inside, joined(i[2], source, k[2]), 0),
                     weights(joined(i.take_front(2), k, i[5]))};
  });
  return format.output(map(joined(batch, sizes, channels), [&](Indices i) {
    Index down = y.lead() + i[1];
    Index across = x.lead() + i[2];
    return phases(
        {down % y.stride, across % x.stride, i[0], down / y.stride, across / x.stride, i[3]});
  }));
}

static const OpFamily convolutionOps([](OpTable &ops) {
  for (auto [kind, rank] : {std::pair{"Conv2D", 4}, {"Conv3D", 5}})
    ops.add(kind, [rank](const Node &node) { return convolution(node, rank); })
        .needsRank(0, rank)
        .needsRank(1, rank);
  ops.add("DepthwiseConv2dNative", depthwiseConvolution).needsRank(0, 4).needsRank(1, 4);
  ops.add("Conv2DBackpropInput", transposedConvolution).needsRank(1, 4).needsRank(2, 4);
});
