// Ops on images that neither convolve nor resize them.

#include "compiler/frontends/tensorflow/ops/Axes.h"
#include "compiler/frontends/tensorflow/ops/Rounding.h"
#include "compiler/frontends/tensorflow/ops/Window.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results extractPatches(const Node &node, int64_t rank) {
  ImageFormat format(node, rank);
  Tensor images = format.input(0, Takes::Anything);
  Window window(node, format, spatialOf(images.shape()), format.stepsAttr("ksizes"),
                format.stepsAttr("strides"));
  Shape grid = joined(images.dim(0), window.outputSizes());
  Shape patch = joined(window.taps(), images.dim(-1));
  requireAddressable(node, joined(grid, patch));
  Tensor patches = map(joined(grid, patch), [&](Indices i) {
    return window.read(images, i[0], i.slice(1, rank - 2), i.slice(rank - 1, rank - 2), i.back(),
                       0);
  });
  return reshape(patches, joined(grid, product(patch)));
}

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

static const OpFamily imageOps([](OpTable &ops) {
  ops.add("AdjustContrastv2", adjustContrast).needsRank(1, 0);
  ops.add("ExtractImagePatches", [](const Node &node) { return extractPatches(node, 4); })
      .needsRank(0, 4);
  ops.add("ExtractVolumePatches", [](const Node &node) { return extractPatches(node, 5); })
      .needsRank(0, 5);
  for (StringRef kind : {"DrawBoundingBoxes", "DrawBoundingBoxesV2"})
    ops.add(kind, drawBoxes).needsRank(0, 4).needsRank(1, 3);
});
