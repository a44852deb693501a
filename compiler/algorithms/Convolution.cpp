#include "compiler/algorithms/Convolution.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

/// An input with a dynamic number of channels takes it from the filter, and so has one group.
static int64_t countGroups(const Index &inputChannels, const Index &filterChannels) {
  int64_t channels = inputChannels.constant().value_or(0);
  int64_t each = filterChannels.constant().value_or(0);
  return each == 0 || channels <= each || channels % each != 0 ? 1 : channels / each;
}

Convolution::Convolution(const Checker &checker, Kind kind, Indices inputShape, Indices filterShape,
                         const WindowOptions &options)
    : kind(kind), input(inputShape), filter(filterShape),
      window(checker, spatialOf(input), filterShape.drop_back(2), options) {
  const Index &depth = filterShape.drop_back().back();
  if (kind == Kind::Dense) {
    checker.require(depth > 0, "its filter has no input channels");
    groups = countGroups(input.back(), depth);
    checker.require(filter.back() % groups == 0, "{0} output channels cannot make {1} equal groups",
                    {filter.back(), groups});
  }
  input.back() = checker.unify(input.back(), groups * depth, kChannelCounts);
  Index channels = kind == Kind::Dense ? filter.back() : input.back() * filter.back();
  output = joined(input.front(), window.outputSizes(), channels);
}

Shape Convolution::grouped(const Index &channels) const {
  return groups == 1 ? Shape{channels} : Shape{groups, channels};
}

Index Convolution::groupAt(Indices indices) const {
  return groups == 1 ? Index(0) : indices.drop_back().back();
}

static Tensor denseForward(const Convolution &conv, const Tensor &x, const Tensor &filter) {
  Shape shape = joined(Indices(conv.output).drop_back(), conv.grouped(conv.width()));
  Tensor sums = contract(shape, filter.shape().drop_back(), [&](Indices i, Indices k) {
    Index channel = conv.groupAt(i) * filter.dim(-2) + k.back();
    return std::pair{conv.window.read(x, i[0], i.slice(1, x.rank() - 2), k.drop_back(), channel, 0),
                     filter(joined(k, conv.groupAt(i) * conv.width() + i.back()))};
  });
  return reshape(sums, conv.output);
}

static Tensor depthwiseForward(const Convolution &conv, const Tensor &x, const Tensor &filter) {
  const Index &multiplier = filter.dim(-1);
  return reduce(Combiner::Add, conv.output, conv.window.taps(), [&](Indices i, Indices k) {
    Index channel = i.back() / multiplier;
    Expr pixel = conv.window.read(x, i[0], spatialOf(i), k, channel, 0);
    return pixel * filter(joined(k, {channel, i.back() % multiplier}));
  });
}

Tensor Convolution::forward(const Tensor &x, const Tensor &weights) const {
  return (kind == Kind::Dense ? denseForward : depthwiseForward)(*this, x, weights);
}

Tensor tfaot::dilate(const Checker &checker, const Tensor &x, const Tensor &filter,
                     const WindowOptions &options, const Expr &start) {
  Window window(checker, spatialOf(x.shape()), filter.shape().drop_back(), options);
  Index channels = checker.unify(x.dim(-1), filter.dim(-1), kChannelCounts);
  Shape shape = joined(x.dim(0), window.outputSizes(), channels);
  return reduce(Combiner::Max, shape, window.taps(), [&](Indices i, Indices k) {
    Expr sum = window.read(x, i[0], spatialOf(i), k, i.back(), 0) + filter(joined(k, i.back()));
    return select(window.isInside(spatialOf(i), k) & (sum > start), sum, start);
  });
}
