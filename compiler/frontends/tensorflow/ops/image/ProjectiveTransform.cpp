// Reading each image through a projective transform of its own.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Broadcast.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/image/PixelAt.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// Brings a coordinate outside the image back into it. Wrapping takes the period to be `size - 1`
/// when it counts the turns, as TensorFlow does.
static Expr foldedCoordinate(StringRef mode, const Expr &at, const Index &extent) {
  if (mode == "CONSTANT")
    return at;
  Expr size = convert(extent, DType::Float32);
  Expr folded = at;
  if (mode == "REFLECT") {
    Expr rest = at - 2 * size * apply<math::TruncOp>(at / (2 * size));
    folded = select(at < 0, select(rest < -size, rest + 2 * size, -rest - 1),
                    select(rest >= size, 2 * size - rest - 1, rest));
  } else if (mode == "WRAP") {
    Expr rest = at - size * apply<math::TruncOp>(at / max(size - 1, 1));
    folded = select(at < 0, rest + size, select(at > size - 1, rest, at));
  }
  return clamp(folded, 0, size - 1);
}

static Results projectiveTransform(const Node &node) {
  constexpr int kCoefficients = 8;
  const Tensor &images = typedInput(node, 0, Takes::Numbers, /*rank=*/4);
  const Tensor &transforms = typedInput(node, 1, Takes::Floats, /*rank=*/2);
  node.unify(transforms.dim(1), kCoefficients, "the length of a transform and 8");
  node.require(broadcastsTo(transforms.dim(0), images.dim(0)), "has {0} transforms for {1} images",
               {transforms.dim(0), images.dim(0)});
  Shape sizes = countedIndices(node, 2, 2);
  node.require(min(sizes[0], sizes[1]) > 0, "cannot make images of size {0} by {1}", sizes);
  Shape shape = joined(images.dim(0), sizes, images.dim(3));
  requireAddressable(node, shape);
  Tensor fill = node.inputCount() > 3 ? scalarInput(node, 3) : filled({}, 0, DType::Float32);
  bool isNearest = node.choiceAttr("interpolation", {"NEAREST", "BILINEAR"}) == "NEAREST";
  StringRef mode = node.choiceAttr("fill_mode", {"CONSTANT", "REFLECT", "WRAP", "NEAREST"});

  return map(shape, [&](Indices i) {
    Expr background = convert(fill({}), images.dtype());
    auto pixel = [&](const Expr &row, const Expr &column) {
      return images.readPadded({i[0], pixelAt(row), pixelAt(column), i[3]}, background);
    };
    auto coefficient = [&](int number) {
      Index own = broadcastIndex(transforms.dim(0), images.dim(0), i[0]);
      return convert(transforms({own, number}), DType::Float32);
    };
    auto linear = [&](int first) {
      Expr across = coefficient(first) * convert(i[2], DType::Float32);
      return across + coefficient(first + 1) * convert(i[1], DType::Float32);
    };
    Expr depth = linear(6) + 1;
    Expr x = foldedCoordinate(mode, (linear(0) + coefficient(2)) / depth, images.dim(2));
    Expr y = foldedCoordinate(mode, (linear(3) + coefficient(5)) / depth, images.dim(1));
    if (isNearest)
      return select(depth == 0, background, pixel(roundHalfAway(y), roundHalfAway(x)));

    auto blend = [](const Expr &at, function_ref<Expr(Expr)> valueAt) {
      Expr below = apply<math::FloorOp>(at);
      Expr first = (below + 1 - at) * valueAt(below).like(at);
      return first + (at - below) * valueAt(below + 1).like(at);
    };
    Expr blended = blend(
        y, [&](Expr row) { return blend(x, [&](Expr column) { return pixel(row, column); }); });
    return select(depth == 0, background, blended.like(background));
  });
}

static const OpFamily projectiveTransformOps([](OpTable &ops) {
  for (StringRef kind : {"ImageProjectiveTransformV2", "ImageProjectiveTransformV3"})
    ops.add(kind, projectiveTransform).needsRank(0, 4).needsRank(1, 2);
});
