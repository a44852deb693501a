// Convolutions: dense, grouped, depthwise and transposed.

#include "compiler/algorithms/Convolution.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tflite/operators/Linear.h"
#include "compiler/frontends/tflite/operators/Options.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;

namespace tfaot::tflite {

static Tensor convolveWith(const Node &node, Convolution::Kind kind, const Tensor &x,
                           const Tensor &filter) {
  return Convolution(node, kind, x.shape(), filter.shape(), windowOptions(node, x.rank() - 2))
      .forward(x, filter);
}

static void requireRanks(const Node &node, const LinearLayer &layer, int64_t rank) {
  node.input(layer.input, rank);
  node.input(layer.weights, rank);
}

/// The filter is [output channels, height, width, input channels].
static Results convolution2D(const Node &node) {
  LinearLayer layer;
  requireRanks(node, layer, 4);
  return layer.apply(node, [&](const Tensor &x, const Tensor &filter) {
    return convolveWith(node, Convolution::Kind::Dense, x, transposed(filter, {1, 2, 3, 0}));
  });
}

/// The filter is laid out as TensorFlow's.
static Results convolution3D(const Node &node) {
  LinearLayer layer{.channelAxis = -1};
  requireRanks(node, layer, 5);
  return layer.apply(node, [&](const Tensor &x, const Tensor &filter) {
    return convolveWith(node, Convolution::Kind::Dense, x, filter);
  });
}

/// The filter is [1, height, width, output channels]. Some files have a wrong `depth_multiplier`,
/// so the shapes decide, unless the input's channels are dynamic.
static Results depthwise(const Node &node) {
  LinearLayer layer{.channelAxis = -1};
  requireRanks(node, layer, 4);
  return layer.apply(node, [&](const Tensor &x, const Tensor &filter) {
    node.unify(filter.dim(0), 1, "the first dimension of its filter and 1");
    const Index &outputs = filter.dim(3);
    Index inputs =
        x.dim(3).constant() ? x.dim(3) : outputs / positiveOption(node, "depth_multiplier");
    node.require((inputs > 0) & (outputs % max(inputs, 1) == 0),
                 "{0} output channels are no multiple of {1} input channels", {outputs, inputs});
    // With one input channel, the two kinds mean the same, and the dense one is faster.
    return convolveWith(
        node,
        inputs.is(1) && x.dim(3).is(1) ? Convolution::Kind::Dense : Convolution::Kind::Depthwise, x,
        reshape(filter, {filter.dim(1), filter.dim(2), inputs, outputs / inputs}));
  });
}

/// `filter` is [taps..., output channels, input channels]. The size of `x` need not be what a
/// convolution of the result would give.
static Tensor convolveTransposed(const Node &node, const Tensor &x, const Tensor &filter,
                                 Indices sizes, const WindowOptions &options) {
  node.unify(x.dim(-1), filter.dim(-1), kChannelCounts);
  Shape shape = joined(x.dim(0), sizes, filter.dim(-2));
  return Convolution(node, Convolution::Kind::Dense, shape, filter.shape(), options)
      .inputGradient(filter, x);
}

/// Input 0 is the shape of the result.
static Results transposedConvolution(const Node &node, int64_t rank) {
  LinearLayer layer{.input = 2, .bias = 3, .channelAxis = rank == 4 ? 0 : -2};
  requireRanks(node, layer, rank);
  countedIndices(node, 0, rank);
  Shape shape = sizesInput(node, 0);
  return layer.apply(node, [&](const Tensor &x, const Tensor &stored) {
    Tensor filter = rank == 4 ? transposed(stored, {1, 2, 0, 3}) : stored;
    unifyShapes(node, {shape.front(), shape.back()}, {x.dim(0), filter.dim(-2)},
                "the batch and the channels of its output, and those that it is asked for");
    return convolveTransposed(node, x, filter, spatialOf(shape), windowOptions(node, rank - 2));
  });
}

/// MediaPipe's, which works out the size of its result in a way of its own.
static Results transposedConvolutionWithBias(const Node &custom) {
  Node node = withStructOptions(custom, {"padding", "stride_w", "stride_h"});
  LinearLayer layer;
  requireRanks(node, layer, 4);
  return layer.apply(node, [&](const Tensor &x, const Tensor &filter) {
    WindowOptions options = windowOptions(node);
    Shape sizes;
    for (auto [size, taps, stride] :
         llvm::zip_equal(spatialOf(x.shape()), spatialOf(filter.shape()), options.strides)) {
      node.require(size > 0, "its input is empty");
      Index cut = options.padding == Padding::Same ? max(taps - (size - 1) % stride - 1, 0) : 0;
      sizes.push_back(asExtent(stride * (size - 1) + taps - cut));
      options.margins.push_back({cut / 2, cut - cut / 2});
    }
    options.padding = Padding::Explicit;
    return convolveTransposed(node, x, transposed(filter, {1, 2, 0, 3}), sizes, options);
  });
}

static const OpFamily convolutionOperators([](OpTable &ops) {
  ops.add("tfl.CONV_2D", convolution2D);
  ops.add("tfl.CONV_3D", convolution3D);
  ops.add("tfl.DEPTHWISE_CONV_2D", depthwise);
  ops.add("tfl.TRANSPOSE_CONV", transposedConvolution, int64_t{4});
  ops.add("tfl.CONV_3D_TRANSPOSE", transposedConvolution, int64_t{5});
  ops.add("tfl.Convolution2DTransposeBias", transposedConvolutionWithBias);
});

} // namespace tfaot::tflite
