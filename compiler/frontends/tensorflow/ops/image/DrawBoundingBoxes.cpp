// Drawing the outlines of boxes on images.

#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/image/PixelAt.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// For grey images the first channel is always 1.
constexpr float kDefaultPalette[][4] = {
    {1, 1, 0, 1},     {0, 0, 1, 1},   {1, 0, 0, 1},   {0, 1, 0, 1}, {0.5, 0, 0.5, 1},
    {0.5, 0.5, 0, 1}, {0.5, 0, 0, 1}, {0, 0, 0.5, 1}, {0, 1, 1, 1}, {1, 0, 1, 1}};

static Tensor defaultPalette() {
  SmallVector<float> channels;
  for (const auto &color : kDefaultPalette)
    llvm::append_range(channels, color);
  auto type = tensorType({std::size(kDefaultPalette), 4}, builder().getF32Type());
  return constantTensor(DenseElementsAttr::get(type, ArrayRef(channels)), DType::Float32);
}

/// For each pixel, the last box whose outline passes through it, or -1.
static Tensor topmostOutlines(const Tensor &boxes, Indices pixels) {
  return reduce(prim::Combiner::Max, pixels, boxes.dim(1), [&](Indices i, Indices box) {
    Expr isWithin = boolean(true), isOnEdge = boolean(false);
    for (int axis : {0, 1}) {
      auto edge = [&](int number) {
        Expr fraction = boxes({i[0], box[0], number});
        return pixelAt(fraction * Expr(pixels[axis + 1] - 1).like(fraction));
      };
      const Index &at = i[axis + 1];
      Index first = edge(axis), last = edge(axis + 2);
      isWithin = isWithin & (first <= at) & (at <= last);
      isOnEdge = isOnEdge | (at == first) | (at == last);
    }
    return select(isWithin & isOnEdge, convert(box[0], DType::Int32), -1);
  });
}

static Results drawBoxes(const Node &node) {
  const Tensor &images = typedInput(node, 0, Takes::Floats, /*rank=*/4);
  const Tensor &boxes = typedInput(node, 1, Takes::Floats, /*rank=*/3);
  node.unify(images.dim(0), boxes.dim(0), "the numbers of images and of lists of boxes");
  node.unify(boxes.dim(2), 4, "the number of a box's coordinates and 4");
  const Index &depth = images.dim(3);
  node.require((depth == 1) | (depth == 3) | (depth == 4), "takes 1, 3 or 4 channels, and has {0}",
               depth);
  Tensor standard = defaultPalette();
  Tensor given = node.inputCount() > 2 ? typedInput(node, 2, Takes::Floats, /*rank=*/2)
                                       : filled({0, 4}, 0, DType::Float32);
  node.require(given.dim(1) >= depth, "its colors have {0} channels, and its images {1}",
               {given.dim(1), depth});

  Tensor topmost = topmostOutlines(boxes, images.shape().drop_back());
  return map(images.shape(), [&](Indices i) {
    Index box = Index::of(topmost(i.drop_back()));
    Expr fallback = select(depth == 1, 1, standard({box % standard.dim(0), i[3]}));
    Expr own = given.readIf(given.dim(0) > 0, {box % given.dim(0), i[3]}, 0);
    Expr color = convert(select(given.dim(0) > 0, own.like(fallback), fallback), images.dtype());
    return select(box >= 0, color, images(i));
  });
}

static const OpFamily drawBoundingBoxeOps([](OpTable &ops) {
  for (StringRef kind : {"DrawBoundingBoxes", "DrawBoundingBoxesV2"})
    ops.add(kind, drawBoxes).needsRank(0, 4).needsRank(1, 3);
});
