// Local response normalization, and its gradient.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

namespace {

/// Divides by a power of `bias + alpha * (the sum of the squares of nearby channels)`.
class LocalResponseNorm {
public:
  LocalResponseNorm(const Node &node, size_t input)
      : node(node), x(typedInput(node, input, Takes::Floats, /*rank=*/4)),
        alpha(node.floatAttr("alpha")), beta(node.floatAttr("beta")) {
    int64_t depthRadius = node.intAttr("depth_radius");
    if (depthRadius < 0 || depthRadius > INT32_MAX)
      node.refuse("has depth_radius=" + Twine(depthRadius) + ", which is out of range");
    radius = std::min(depthRadius, x.dim(3).constant().value_or(depthRadius));
    double bias = node.floatAttr("bias");
    Tensor squares = sumNearby(x, [](Expr neighbour) { return neighbour * neighbour; });
    norms = mapUnary(squares, [&](Expr sum) { return bias + alpha * sum; });
  }

  Tensor result() const {
    return map(x.shape(), [&](Indices i) { return x(i) * scaleAt(i); });
  }

  Tensor gradient() const {
    for (const Tensor &other : node.inputs(0, 3))
      unifyShapes(node, x.shape(), other.shape(), "the dimensions of its inputs");
    const Tensor &dy = node.input(0);
    const Tensor &y = node.input(2);
    Tensor shares = map(x.shape(), [&](Indices i) { return dy(i) * y(i) / norms(i); });
    Tensor sums = sumNearby(shares, [](Expr share) { return share; });
    return map(x.shape(),
               [&](Indices i) { return dy(i) * scaleAt(i) - 2 * alpha * beta * x(i) * sums(i); });
  }

private:
  Tensor sumNearby(const Tensor &values, function_ref<Expr(Expr)> term) const {
    return reduce(Combiner::Add, x.shape(), 2 * radius + 1, [&](Indices i, Indices k) {
      return term(values.readPadded(replaced(i, 3, i[3] + k[0] - radius), 0));
    });
  }

  Expr scaleAt(Indices i) const {
    return beta == 0.5 ? apply<math::RsqrtOp>(norms(i))
                       : apply<math::ExpOp>(-beta * apply<math::LogOp>(norms(i)));
  }

  const Node &node;
  const Tensor &x;
  double alpha, beta;
  Index radius;
  Tensor norms;
};

} // namespace

static const OpFamily lrnOps([](OpTable &ops) {
  ops.add("LRN", [](const Node &node) { return LocalResponseNorm(node, 0).result(); })
      .needsRank(0, 4);
  ops.add("LRNGrad", [](const Node &node) { return LocalResponseNorm(node, 1).gradient(); })
      .needsRank(1, 4);
});
