// Batch normalization and local response normalization.

#include "compiler/ops/families/Axes.h"
#include "compiler/ops/families/Elementwise.h"
#include "compiler/ops/families/Window.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

namespace {

class BatchNorm {
public:
  explicit BatchNorm(const Node &node)
      : node(node), x(typedInput(node, 0, Takes::Floats, node.input(0).rank() == 5 ? 5 : 4)),
        axis(ImageFormat(node, x.rank()).channelAxis()) {}

  /// Scaling and shifting are separate maps, which fold into the weights of what came before.
  Results withGivenMoments() const {
    const Tensor &mean = channelInput(3);
    const Tensor &variance = channelInput(4);
    const Tensor &offset = channelInput(2);
    Tensor scale = scaleFor(variance);
    Tensor shift = map(scale.shape(), [&](Indices c) { return offset(c) - mean(c) * scale(c); });
    Tensor y = perChannel(operator+, perChannel(operator*, x, scale), shift);
    return {y, mean, variance, mean, variance};
  }

  Results withBatchMoments() const {
    Index count = product(removed(x.shape(), axis));
    Tensor mean = divided(channelSums(x), count);
    Tensor centred = perChannel(operator-, x, mean);
    Tensor squares = channelSums(mapUnary(centred, [](Expr a) { return a * a; }));
    Tensor variance = divided(squares, count);
    Tensor scaled = perChannel(operator*, centred, scaleFor(variance));
    Tensor y = perChannel(operator+, scaled, channelInput(2));
    // The variance that is handed on has Bessel's correction.
    Tensor unbiased = divided(squares, count - oneIfPositive(count - 1));
    return {y, movingAverage(3, mean), movingAverage(4, unbiased), mean, variance};
  }

private:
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
    double epsilon = node.floatAttr("epsilon", 1e-4F);
    return map(gain.shape(),
               [&](Indices c) { return gain(c) / apply<math::SqrtOp>(variance(c) + epsilon); });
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
    double factor = node.floatAttr("exponential_avg_factor", 1);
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

static Results fusedBatchNorm(const Node &node) {
  BatchNorm norm(node);
  Results results =
      node.boolAttr("is_training", true) ? norm.withBatchMoments() : norm.withGivenMoments();
  results.emplace_back().unusable = "a workspace for computing gradients";
  return results;
}

static Results localResponseNorm(const Node &node) {
  const Tensor &x = typedInput(node, 0, Takes::Floats, /*rank=*/4);
  int64_t depthRadius = node.intAttr("depth_radius", 5);
  if (depthRadius < 0 || depthRadius > INT32_MAX)
    node.refuse("has depth_radius=" + Twine(depthRadius) + ", which is out of range");
  double bias = node.floatAttr("bias", 1);
  double alpha = node.floatAttr("alpha", 1);
  double beta = node.floatAttr("beta", 0.5);

  Index radius = std::min(depthRadius, x.dim(3).constant().value_or(depthRadius));
  Tensor squares = reduce(Combiner::Add, x.shape(), 2 * radius + 1, [&](Indices i, Indices k) {
    Expr neighbour = x.readPadded(replaced(i, 3, i[3] + k[0] - radius), 0);
    return neighbour * neighbour;
  });
  return map(x.shape(), [&](Indices i) {
    Expr norm = bias + alpha * squares(i);
    Expr scale = beta == 0.5 ? apply<math::RsqrtOp>(norm)
                             : apply<math::ExpOp>(-beta * apply<math::LogOp>(norm));
    return x(i) * scale;
  });
}

static const OpFamily normalizationOps([](OpTable &ops) {
  for (StringRef kind : {"FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"})
    ops.add(kind, fusedBatchNorm).needsRank(0, 4);
  ops.add("LRN", localResponseNorm).needsRank(0, 4);
});
