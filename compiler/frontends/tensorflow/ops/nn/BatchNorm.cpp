#include "compiler/frontends/tensorflow/ops/nn/BatchNorm.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/ImageFormat.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

namespace {

class BatchNorm {
public:
  BatchNorm(const Node &node, size_t input)
      : node(node),
        x(typedInput(node, input, Takes::Floats, node.input(input).rank() == 5 ? 5 : 4)),
        axis(ImageFormat(node, x.rank()).channelAxis()) {}

  Results withGivenMoments() const {
    const Tensor &mean = channelInput(3);
    const Tensor &variance = channelInput(4);
    return {normalized(mean, scaleFor(variance), channelInput(2)), mean, variance, mean, variance};
  }

  Results withBatchMoments() const {
    Index count = product(removed(x.shape(), axis));
    Tensor mean = divided(channelSums(x), count);
    auto centred = [&](Indices i) {
      Expr own = x(i);
      return own - mean(i[axis]);
    };
    Tensor squares = channelSums(map(x.shape(), [&](Indices i) {
      Expr distance = centred(i);
      return distance * distance;
    }));
    Tensor variance = divided(squares, count);
    Tensor scale = scaleFor(variance);
    Tensor y = perChannel(operator+,
                          map(x.shape(),
                              [&](Indices i) {
                                Expr distance = centred(i);
                                return distance * scale(i[axis]);
                              }),
                          channelInput(2));
    // The variance that is handed on has Bessel's correction.
    Tensor unbiased = divided(squares, count - oneIfPositive(count - 1));
    return {y, movingAverage(3, mean), movingAverage(4, unbiased), mean, variance};
  }

  /// Of the images, the gain and the offset. In training, the moments depend on the images too.
  Results gradients(bool isTraining) const {
    const Tensor &dy = node.input(0);
    node.requireSameType(x, dy);
    unifyShapes(node, x.shape(), dy.shape(), "the dimensions of its images and their gradient");
    const Tensor &gain = channelInput(2);
    Tensor centred = perChannel(operator-, x, channelInput(3));
    Tensor scale = mapUnary(channelInput(4), [&](Expr variance) {
      return 1 / apply<math::SqrtOp>(variance + epsilon());
    });
    Tensor dOffset = channelSums(dy);
    Tensor moment = channelSums(map(x.shape(), [&](Indices i) { return dy(i) * centred(i); }));
    Tensor dGain = map(scale.shape(), [&](Indices c) { return moment(c) * scale(c); });
    Index count = product(removed(x.shape(), axis));
    Tensor drift = divided(dOffset, count);
    Tensor slope = divided(dGain, count);
    Tensor dx = map(x.shape(), [&](Indices i) {
      const Index &c = i[axis];
      Expr own = isTraining ? dy(i) - drift(c) - centred(i) * scale(c) * slope(c) : dy(i);
      return own * (gain(c) * scale(c));
    });
    Tensor none = filled(Index(0), 0, gain.dtype());
    return {dx, dGain, dOffset, none, none};
  }

  /// The op that came before FusedBatchNorm.
  Tensor withGlobalMoments() const {
    const Tensor &gain = channelInput(4);
    bool hasGain = node.boolAttr("scale_after_normalization");
    const Tensor &variance = channelInput(2);
    double tiny = node.floatAttr("variance_epsilon");
    Tensor scale = map(gain.shape(), [&](Indices c) {
      return (hasGain ? gain(c) : Expr(1)) / apply<math::SqrtOp>(variance(c) + tiny);
    });
    return normalized(channelInput(1), scale, channelInput(3));
  }

private:
  double epsilon() const { return node.floatAttr("epsilon"); }

  /// Scaling and shifting are separate maps, which fold into the weights of what came before.
  Tensor normalized(const Tensor &mean, const Tensor &scale, const Tensor &offset) const {
    Tensor shift = map(scale.shape(), [&](Indices c) { return offset(c) - mean(c) * scale(c); });
    return perChannel(operator+, perChannel(operator*, x, scale), shift);
  }

  const Tensor &channelInput(size_t number) const {
    const Tensor &values = node.input(number, /*rank=*/1);
    node.requireSameType(x, values);
    node.unify(x.dim(axis), values.dim(0),
               "the number of channels and the size of input " + Twine(number));
    return values;
  }

  Tensor perChannel(Expr (*formula)(Expr, Expr), const Tensor &images, const Tensor &values) const {
    return map(images.shape(), [&](Indices i) { return formula(images(i), values(i[axis])); });
  }

  Tensor scaleFor(const Tensor &variance) const {
    const Tensor &gain = channelInput(1);
    return map(gain.shape(),
               [&](Indices c) { return gain(c) / apply<math::SqrtOp>(variance(c) + epsilon()); });
  }

  Tensor channelSums(const Tensor &images) const {
    return reduce(Combiner::Add, x.dim(axis), removed(x.shape(), axis),
                  [&](Indices c, Indices rest) { return images(inserted(rest, axis, c[0])); });
  }

  static Tensor divided(const Tensor &sums, const Index &count) {
    return mapUnary(sums, [&](Expr sum) { return sum / Expr(count).like(sum); });
  }

  /// With the usual factor of 1 the old moments are not read, and may be empty.
  Tensor movingAverage(size_t oldInput, const Tensor &fresh) const {
    double factor = node.floatAttr("exponential_avg_factor");
    if (factor == 1)
      return fresh;
    const Tensor &old = channelInput(oldInput);
    return map(fresh.shape(), [&](Indices c) { return (1 - factor) * old(c) + factor * fresh(c); });
  }

  const Node &node;
  const Tensor &x;
  int64_t axis;
};

} // namespace

Tensor tfaot::normalizeWithGivenMoments(const Node &node) {
  return BatchNorm(node, 0).withGivenMoments().front().tensor();
}

static Results fusedBatchNorm(const Node &node) {
  BatchNorm norm(node, 0);
  Results results =
      node.boolAttr("is_training") ? norm.withBatchMoments() : norm.withGivenMoments();
  // This is cuDNN's workspace, which the gradient takes and does not read.
  results.emplace_back(filled({}, 0, node.input(1).dtype()));
  return results;
}

static Results fusedBatchNormGrad(const Node &node) {
  return BatchNorm(node, 1).gradients(node.boolAttr("is_training"));
}

static const OpFamily batchNormOps([](OpTable &ops) {
  for (std::string version : {"", "V2", "V3"}) {
    ops.add("FusedBatchNorm" + version, fusedBatchNorm).needsRank(0, 4);
    ops.add("FusedBatchNormGrad" + version, fusedBatchNormGrad).needsRank(0, 4).needsRank(1, 4);
  }
  ops.add("BatchNormWithGlobalNormalization",
          [](const Node &node) { return BatchNorm(node, 0).withGlobalMoments(); })
      .needsRank(0, 4);
});
