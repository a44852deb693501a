// Scaling each channel about its mean.

#include "compiler/algorithms/Axes.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// Adds the pixels of each image up in its first, by folding it in half again and again. That is
/// TensorFlow's order, which shows when it widens the result for a float64 image.
static Tensor foldedSums(const Tensor &images, const Index &pixels, const Index &channels) {
  auto fold = [&](Indices image, ArrayRef<Buffer> sums) {
    auto isLong = [](Carried left) { return left[0] > 1; };
    whileLoop(Expr(pixels), isLong, [&](Carried left) {
      Index count = Index::of(left[0]);
      Index kept = ceilDiv(count, 2);
      forIndependent(0, (count - kept) * channels, [&](const Index &at) {
        Expr own = sums[0].load(joined(image, at));
        sums[0].store(joined(image, at), own + sums[0].load(joined(image, at + kept * channels)));
      });
      return Exprs{kept};
    });
  };
  Index count = product(images.shape().drop_back(3));
  return serial(count, reshape(images, {count, pixels * channels}), fold).front();
}

static Results adjustContrast(const Node &node) {
  const Tensor &images = inputOfRankAtLeast(node, 0, 3, Takes::Floats);
  Tensor factor = scalarInput(node, 1);
  node.requireSameType(images, factor);
  Indices area = images.shape().take_back(3).drop_back();
  Tensor sums = foldedSums(images, product(area), images.dim(-1));
  return map(images.shape(), [&](Indices i) {
    Expr share = 1 / convert(product(area), images.dtype());
    Expr mean = sums({linearize(i.drop_back(3), images.shape().drop_back(3)), i.back()}) * share;
    return (images(i) - mean) * factor({}) + mean;
  });
}

static const OpFamily adjustContrastOps([](OpTable &ops) {
  ops.add("AdjustContrastv2", adjustContrast).needsRank(1, 0);
});
