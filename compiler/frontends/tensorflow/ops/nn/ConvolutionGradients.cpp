// The gradients of convolutions. That of the input is also known as a transposed convolution.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Convolution.h"
#include "compiler/frontends/tensorflow/ops/common/ImageFormat.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

namespace {

/// What tells one pair of gradient ops from another.
struct GradientVariant {
  int64_t rank;
  Convolution::Kind kind;
  /// The first ops for volumes take a tensor where the others take its shape.
  bool takesTensor = false;
};

} // namespace

static Shape gradientShape(const Node &node, size_t number, GradientVariant variant) {
  Shape shape = variant.takesTensor ? Shape(node.input(number).shape()) : sizesInput(node, number);
  requireAddressable(node, shape);
  return shape;
}

static Results inputGradient(const Node &node, GradientVariant variant) {
  int64_t rank = variant.rank;
  ImageFormat format(node, rank);
  Tensor dy = format.input(2, Takes::Numbers);
  const Tensor &filter = node.input(1, rank);
  node.requireSameType(dy, filter);
  Shape sizes = gradientShape(node, 0, variant);
  // Conv2DBackpropInput may be given just the height and the width.
  Shape shape = rank == 4 && sizes.size() == 2 ? joined(dy.dim(0), sizes, filter.dim(-2))
                                               : format.channelsLast(sizes);
  shape[0] = node.unify(shape[0], dy.dim(0), "the batch sizes of its result and its input");
  Convolution conv(node, variant.kind, shape, filter.shape(), format.windowOptions());
  unifyShapes(node, dy.shape(), conv.output,
              "the size of its input and the one that its result implies");
  return format.output(conv.inputGradient(filter, dy));
}

static Results filterGradient(const Node &node, GradientVariant variant) {
  int64_t rank = variant.rank;
  ImageFormat format(node, rank);
  Tensor x = format.input(0, Takes::Floats);
  Tensor dy = format.input(2, Takes::Floats);
  node.requireSameType(x, dy);
  Shape shape = gradientShape(node, 1, variant);
  node.unify(shape.size(), rank, "the ranks of its filter and its images");
  Convolution conv(node, variant.kind, x.shape(), shape, format.windowOptions());
  unifyShapes(node, dy.shape(), conv.output, "the dimensions of the gradient and the convolution");
  return conv.filterGradient(x, dy);
}

static const OpFamily convolutionGradientOps([](OpTable &ops) {
  using enum Convolution::Kind;
  auto add = [&](StringRef ofInput, StringRef ofFilter, GradientVariant variant) {
    ops.add(ofInput, [=](const Node &node) { return inputGradient(node, variant); })
        .needsRank(1, variant.rank)
        .needsRank(2, variant.rank);
    ops.add(ofFilter, [=](const Node &node) { return filterGradient(node, variant); })
        .needsRank(0, variant.rank)
        .needsRank(2, variant.rank);
  };
  add("Conv2DBackpropInput", "Conv2DBackpropFilter", {4, Dense});
  add("Conv3DBackpropInput", "Conv3DBackpropFilter", {5, Dense, /*takesTensor=*/true});
  add("Conv3DBackpropInputV2", "Conv3DBackpropFilterV2", {5, Dense});
  add("DepthwiseConv2dNativeBackpropInput", "DepthwiseConv2dNativeBackpropFilter", {4, Depthwise});
});
