// A window cut from each image, at an offset of its own.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/image/PixelAt.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// Where a glimpse of `size` begins in an axis of the image.
static Expr glimpseStart(const Node &node, bool isV2, Expr at, const Expr &size,
                         const Expr &whole) {
  bool isNormalized = node.boolAttr("normalized");
  bool isCentred = node.boolAttr("centered");
  bool namesMiddle = !isV2 || (isNormalized && isCentred);
  if (isNormalized)
    at = at * whole;
  if (isCentred)
    at = (namesMiddle ? at / 2 : at) + whole / 2;
  return namesMiddle ? at - size / 2 : at;
}

static Results extractGlimpses(const Node &node, bool isV2) {
  const Tensor &images = typedInput(node, 0, Takes::Floats, /*rank=*/4);
  const Tensor &offsets = typedInput(node, 2, Takes::Floats, /*rank=*/2);
  Shape corners = unifyShapes(node, offsets.shape(), {images.dim(0), 2},
                              "the shape of its offsets and [batch,2]");
  node.unify(node.indices(1).size(), 2, "the length of its size and 2");
  Shape sizes = sizesInput(node, 1);
  Shape shape = joined(images.dim(0), sizes, images.dim(3));
  requireAddressable(node, shape);
  auto startOf = [&](const Index &image, int axis) {
    Expr at = offsets({image, axis});
    return pixelAt(glimpseStart(node, isV2, at, Expr(sizes[axis]).like(at),
                                Expr(images.dim(axis + 1)).like(at)));
  };
  auto fits = [&](const Index &image, int axis) {
    return inBounds(startOf(image, axis), images.dim(axis + 1) - sizes[axis] + 1);
  };
  if (node.choiceAttr("noise", {"uniform", "gaussian", "zero", ""}) != "zero")
    requireAll(
        node, corners.front(), [&](Indices i) { return fits(i[0], 0) & fits(i[0], 1); },
        "a glimpse leaves its image, which is supported only with noise=zero");
  return map(shape, [&](Indices i) {
    return images.readPadded({i[0], startOf(i[0], 0) + i[1], startOf(i[0], 1) + i[2], i[3]}, 0);
  });
}

static const OpFamily extractGlimpseOps([](OpTable &ops) {
  for (bool isV2 : {false, true})
    ops.add(isV2 ? "ExtractGlimpseV2" : "ExtractGlimpse", extractGlimpses, isV2)
        .needsRank(0, 4)
        .needsRank(2, 2);
});
