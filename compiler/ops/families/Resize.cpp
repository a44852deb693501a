// Resizing images. Coordinates are float32 and computed in TensorFlow's order, because their
// rounding decides which pixel is read.

#include "compiler/ops/OpTable.h"
#include "compiler/ops/families/Axes.h"
#include "compiler/ops/families/Operands.h"

using namespace mlir;
using namespace tfaot;

static Expr asFloat(const Expr &x) { return convert(x, DType::Float32); }
static Expr roundDown(const Expr &x) { return apply<math::FloorOp>(x); }

namespace {

/// The height or the width.
class ResizedAxis {
public:
  ResizedAxis(const Node &node, const Index &from, const Index &to)
      : inputSize(from), alignsCorners(node.boolAttr("align_corners", false)),
        usesCentres(node.boolAttr("half_pixel_centers", false)) {
    if (alignsCorners && usesCentres)
      node.refuse("cannot have both align_corners and half_pixel_centers");
    node.require((from > 0) & (to > 0) & (max(from, to) < INT32_MAX),
                 "cannot resize from size {0} to {1}", {from, to});
    Index corner = alignsCorners ? oneIfPositive(to - 1) : Index(0);
    scale = asFloat(from - corner) / asFloat(to - corner);
  }

  Index nearest(const Index &output) const {
    Expr at = scaled(output);
    // The difference rounds halves up, without the error of adding 0.5.
    return pixel(alignsCorners ? roundDown(at * 2) - roundDown(at) : at);
  }

  struct Neighbours {
    Index lower, upper;
    Expr fraction;
  };
  Neighbours neighbours(const Index &output) const {
    Expr at = usesCentres ? scaled(output) - 0.5 : scaled(output);
    Expr below = roundDown(at);
    return {pixel(below), pixel(apply<math::CeilOp>(at)), at - below};
  }

private:
  Expr scaled(const Index &output) const {
    return (usesCentres ? asFloat(output) + 0.5 : asFloat(output)) * scale;
  }
  Index pixel(const Expr &at) const {
    return min(max(Index::of(convert(at, DType::Int32)), 0), inputSize - 1);
  }

  Index inputSize;
  bool alignsCorners, usesCentres;
  Expr scale;
};

} // namespace

using Sampler = Expr (*)(const Tensor &, const ResizedAxis &, const ResizedAxis &, Indices);

static Expr sampleNearest(const Tensor &images, const ResizedAxis &y, const ResizedAxis &x,
                          Indices i) {
  return images({i[0], y.nearest(i[1]), x.nearest(i[2]), i[3]});
}

static Expr sampleBilinear(const Tensor &images, const ResizedAxis &y, const ResizedAxis &x,
                           Indices i) {
  auto blend = [](const ResizedAxis::Neighbours &around, function_ref<Expr(Index)> valueAt) {
    Expr lower = valueAt(around.lower);
    return lower + (valueAt(around.upper) - lower) * around.fraction;
  };
  ResizedAxis::Neighbours columns = x.neighbours(i[2]);
  return blend(y.neighbours(i[1]), [&](const Index &row) {
    return blend(columns,
                 [&](const Index &column) { return asFloat(images({i[0], row, column, i[3]})); });
  });
}

static Results resize(const Node &node, Sampler sample) {
  const Tensor &images = typedInput(node, 0, Takes::Numbers, /*rank=*/4);
  Shape sizes = countedIndices(node, 1, 2);
  ResizedAxis y(node, images.dim(1), sizes[0]);
  ResizedAxis x(node, images.dim(2), sizes[1]);
  return map(joined(images.dim(0), sizes, images.dim(3)),
             [&](Indices i) { return sample(images, y, x, i); });
}

void tfaot::addResizeOps(OpTable &ops) {
  ops.add("ResizeBilinear", [](const Node &node) { return resize(node, sampleBilinear); })
      .needsRank(0, 4);
  ops.add("ResizeNearestNeighbor", [](const Node &node) { return resize(node, sampleNearest); })
      .needsRank(0, 4);
}
