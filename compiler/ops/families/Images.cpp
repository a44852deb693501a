// Ops on images that neither convolve nor resize them.

#include "compiler/ops/OpTable.h"
#include "compiler/ops/families/Axes.h"
#include "compiler/ops/families/Window.h"

using namespace mlir;
using namespace tfaot;

static Results extractPatches(const Node &node) {
  ImageFormat format(node, 4);
  Tensor images = format.input(0, Takes::Anything);
  Window window(node, format, spatialOf(images.shape()), format.stepsAttr("ksizes"),
                format.stepsAttr("strides"));
  Shape grid = joined(images.dim(0), window.outputSizes());
  Shape patch = joined(window.taps(), images.dim(3));
  requireAddressable(node, joined(grid, patch));
  Tensor patches = map(joined(grid, patch), [&](Indices i) {
    return window.read(images, i[0], i.slice(1, 2), i.slice(3, 2), i.back(), 0);
  });
  return reshape(patches, joined(grid, product(patch)));
}

static Results adjustContrast(const Node &node) {
  const Tensor &images = inputOfRankAtLeast(node, 0, 3, Takes::Floats);
  Tensor factor = scalarInput(node, 1);
  node.requireSameType(images, factor);
  Indices area = images.shape().take_back(3).drop_back();
  auto planeOf = [](Indices i) { return joined(i.drop_back(3), i.back()); };
  Tensor sums =
      reduce(prim::Combiner::Add, planeOf(images.shape()), area,
             [&](Indices i, Indices k) { return images(joined(i.drop_back(), k, i.back())); });
  return map(images.shape(), [&](Indices i) {
    Expr mean = sums(planeOf(i)) / convert(product(area), images.dtype());
    return (images(i) - mean) * factor({}) + mean;
  });
}

static const OpFamily imageOps([](OpTable &ops) {
  ops.add("AdjustContrastv2", adjustContrast).needsRank(1, 0);
  ops.add("ExtractImagePatches", extractPatches).needsRank(0, 4);
});
