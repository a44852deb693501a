// Scaling each channel about its mean.

#include "compiler/algorithms/Axes.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// Adds each plane of [planes, pixels] up in its first element, by folding it in half again and
/// again. That is TensorFlow's order, which shows when it widens the result for a float64 image.
static Tensor foldedSums(const Tensor &planes) {
  auto fold = [&](Indices plane, ArrayRef<Buffer> sums) {
    auto isLong = [](Carried left) { return left[0] > 1; };
    whileLoop(Expr(planes.dim(1)), isLong, [&](Carried left) {
      Index count = Index::of(left[0]);
      Index kept = ceilDiv(count, 2);
      forRange(0, count - kept, [&](const Index &at) {
        Shape place = joined(plane, at);
        sums[0].store(place, sums[0].load(place) + sums[0].load(joined(plane, at + kept)));
      });
      return Exprs{kept};
    });
  };
  return serial(planes.dim(0), planes, fold).front();
}

static Results adjustContrast(const Node &node) {
  const Tensor &images = inputOfRankAtLeast(node, 0, 3, Takes::Floats);
  Tensor factor = scalarInput(node, 1);
  node.requireSameType(images, factor);
  Indices area = images.shape().take_back(3).drop_back();
  auto planeOf = [](Indices i) { return joined(i.drop_back(3), i.back()); };
  Shape planes = planeOf(images.shape());
  Tensor byPlane = map(joined(planes, area), [&](Indices i) {
    return images(joined(i.drop_back(3), i.take_back(2), i[i.size() - 3]));
  });
  Tensor sums = foldedSums(reshape(byPlane, {product(planes), product(area)}));
  return map(images.shape(), [&](Indices i) {
    Expr share = 1 / convert(product(area), images.dtype());
    Expr mean = sums({linearize(planeOf(i), planes), 0}) * share;
    return (images(i) - mean) * factor({}) + mean;
  });
}

static const OpFamily adjustContrastOps([](OpTable &ops) {
  ops.add("AdjustContrastv2", adjustContrast).needsRank(1, 0);
});
