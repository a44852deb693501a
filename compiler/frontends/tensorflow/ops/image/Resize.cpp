// Resizing images. Coordinates are float32 and computed in TensorFlow's order, because their
// rounding decides which pixel is read.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Coordinates.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/common/ListAccess.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// Up to here a float32 tells every pixel from the next.
constexpr int64_t kMaxCroppedSize = 1 << 24;
/// TensorFlow takes cubic weights from a table with this many steps from one pixel to the next.
constexpr int kCubicSteps = 1024;

static Expr asFloat(const Expr &x) { return convert(x, DType::Float32); }
static Expr roundDown(const Expr &x) { return apply<math::FloorOp>(x); }

/// Keys' kernel with the slope `a` at 1, for a distance up to 1 and for one from 1 to 2. As
/// products they keep their digits near their roots.
static Expr nearCubic(double a, const Expr &x) { return (x - 1) * (((a + 2) * x - 1) * x - 1); }
static Expr farCubic(double a, const Expr &x) { return a * (x - 1) * (x - 2) * (x - 2); }

namespace {

struct WeightedPixel {
  Index pixel;
  Expr weight;
};
using WeightedPixels = SmallVector<WeightedPixel, 4>;

using PixelValue = function_ref<Expr(Index)>;

struct Neighbours {
  Expr blend(PixelValue valueAt) const {
    Expr first = valueAt(lower);
    return first + (valueAt(upper) - first) * fraction;
  }

  Index lower, upper;
  Expr fraction;
};

/// The height or the width.
class ResizedAxis {
public:
  ResizedAxis(const Node &node, const Index &from, const Index &to)
      : inputSize(from),
        alignsCorners(node.boolAttr("align_corners") || node.boolAttr("resize_align_corners")),
        usesCentres(node.boolAttr("half_pixel_centers")) {
    if (alignsCorners && usesCentres)
      node.refuse("cannot have both align_corners and half_pixel_centers");
    node.require((from > 0) & (to > 0) & (max(from, to) < INT32_MAX),
                 "cannot resize from size {0} to {1}", {from, to});
    Index corner = alignsCorners ? oneIfPositive(to - 1) : Index(0);
    scale = asFloat(from - corner) / asFloat(to - corner);
  }

  Index nearest(const Index &output) const {
    Expr at = scaled(output);
    return pixel(alignsCorners ? roundHalfUp(at) : at);
  }

  Neighbours neighbours(const Index &output) const {
    Expr at = usesCentres ? scaled(output) - 0.5 : scaled(output);
    Expr below = roundDown(at);
    return {pixel(below), pixel(apply<math::CeilOp>(at)), at - below};
  }

  WeightedPixels nearestTaps(const Index &output) const { return {{nearest(output), asFloat(1)}}; }

  WeightedPixels linearTaps(const Index &output) const {
    auto [lower, upper, fraction] = neighbours(output);
    return {{lower, 1 - fraction}, {upper, fraction}};
  }

  /// With centres, a tap outside the image counts for nothing; otherwise it reads the edge.
  WeightedPixels cubicTaps(const Index &output) const {
    // `max` keeps the product from being fused with a subtraction, which could change the step.
    Expr at = max(scaled(output), 0) - (usesCentres ? 0.5 : 0.0);
    Expr below = roundDown(at);
    Expr t = apply<math::RoundEvenOp>((at - below) * kCubicSteps) / kCubicSteps;
    double a = usesCentres ? -0.5 : -0.75;
    Exprs weights{farCubic(a, 1 + t), nearCubic(a, t), nearCubic(a, 1 - t), farCubic(a, 2 - t)};
    WeightedPixels taps;
    Expr total = asFloat(0);
    for (auto [number, weight] : llvm::enumerate(weights)) {
      Expr source = below - 1 + number;
      Expr counts = boolean(!usesCentres) | ((source >= 0) & (source < asFloat(inputSize)));
      taps.push_back({pixel(source), select(counts, weight, 0)});
      total = total + taps.back().weight;
    }
    if (usesCentres)
      for (WeightedPixel &tap : taps)
        tap.weight = tap.weight / total;
    return taps;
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

/// The height or the width of a box, whose ends are fractions of the image.
class CroppedAxis {
public:
  CroppedAxis(const Expr &begin, const Expr &end, const Index &from, Index to)
      : begin(begin), end(end), last(asFloat(from - 1)), outputSize(std::move(to)) {}

  Expr isInside(const Index &output) const {
    Expr at = scaled(output);
    return (at >= 0) & (at <= last);
  }
  Index nearest(const Index &output) const { return pixel(roundHalfUp(scaled(output))); }
  Neighbours neighbours(const Index &output) const {
    Expr at = scaled(output);
    Expr below = roundDown(at);
    return {pixel(below), pixel(apply<math::CeilOp>(at)), at - below};
  }

private:
  Expr scaled(const Index &output) const {
    Expr step = (end - begin) * last / asFloat(outputSize - 1);
    return select(outputSize > 1, begin * last + asFloat(output) * step, (begin + end) / 2 * last);
  }
  Index pixel(const Expr &at) const {
    return Index::of(convert(select((at >= 0) & (at <= last), at, 0), DType::Int32));
  }

  Expr begin, end, last;
  Index outputSize;
};

/// Interpolates along an axis. Each output's pixels and weights are computed once, into tables.
class Interpolation {
public:
  enum class Kind : uint8_t { Linear, Cubic };

  Interpolation(const ResizedAxis &axis, const Index &size, Kind kind) : kind(kind) {
    auto tapsOf = [&](Indices i) {
      return kind == Kind::Cubic ? axis.cubicTaps(i[0]) : axis.linearTaps(i[0]);
    };
    int64_t count = kind == Kind::Cubic ? 4 : 2;
    pixels = mapTuples(size, count, DType::Int32, [&](Indices i) {
      return llvm::map_to_vector(tapsOf(i),
                                 [](const WeightedPixel &tap) { return Expr(tap.pixel); });
    });
    weights = mapTuples(size, count, DType::Float32, [&](Indices i) {
      return llvm::map_to_vector(tapsOf(i), std::mem_fn(&WeightedPixel::weight));
    });
  }

  Expr blend(const Index &output, PixelValue valueAt) const {
    auto pixel = [&](int tap) { return Index::of(pixels({output, tap})); };
    if (kind == Kind::Linear)
      return Neighbours{pixel(0), pixel(1), weights({output, 1})}.blend(valueAt);
    Expr sum = asFloat(0);
    for (int tap : llvm::seq(4)) {
      Expr value = valueAt(pixel(tap));
      sum = mulAdd(value, weights({output, tap}), sum);
    }
    return sum;
  }

private:
  Kind kind;
  Tensor pixels, weights;
};

} // namespace

using Sampler = Expr (*)(const Tensor &, const ResizedAxis &, const ResizedAxis &, Indices);

template <typename Axis>
static Expr sampleNearest(const Tensor &images, const Axis &y, const Axis &x, Indices i) {
  return images({i[0], y.nearest(i[1]), x.nearest(i[2]), i[3]});
}

static Expr sampleBilinear(const Tensor &images, const CroppedAxis &y, const CroppedAxis &x,
                           Indices i) {
  Neighbours columns = x.neighbours(i[2]);
  return y.neighbours(i[1]).blend([&](const Index &row) {
    return columns.blend(
        [&](const Index &column) { return asFloat(images({i[0], row, column, i[3]})); });
  });
}

/// For bytes, with 7 fraction bits.
static Expr sampleFixedPoint(const Tensor &images, const ResizedAxis &y, const ResizedAxis &x,
                             Indices i) {
  constexpr int kOne = 128;
  Neighbours rows = y.neighbours(i[1]);
  Neighbours columns = x.neighbours(i[2]);
  auto weightOf = [](const Neighbours &around) {
    return convert(around.fraction * kOne, DType::Int32);
  };
  auto blendRow = [&](const Index &row) {
    Expr left = convert(images({i[0], row, columns.lower, i[3]}), DType::Int32);
    Expr right = convert(images({i[0], row, columns.upper, i[3]}), DType::Int32);
    return left * kOne + (right - left) * weightOf(columns);
  };
  Expr top = blendRow(rows.lower);
  Expr blend = top + (blendRow(rows.upper) - top) / kOne * weightOf(rows);
  return convert((blend + kOne / 2) / kOne, DType::UInt8);
}

static Results resize(const Node &node, Sampler sample) {
  const Tensor &images = typedInput(node, 0, Takes::Numbers, /*rank=*/4);
  Shape sizes = countedIndices(node, 1, 2);
  ResizedAxis y(node, images.dim(1), sizes[0]);
  ResizedAxis x(node, images.dim(2), sizes[1]);
  return map(joined(images.dim(0), sizes, images.dim(3)),
             [&](Indices i) { return sample(images, y, x, i); });
}

/// Where an image grows, its rows are first resized by themselves, since each serves several.
static Results interpolate(const Node &node, Interpolation::Kind kind) {
  // With a vector of channels, reading four pixels costs less than a second pass.
  constexpr int64_t kManyChannels = 16;
  const Tensor &images = typedInput(node, 0, Takes::Numbers, /*rank=*/4);
  Shape shape = joined(images.dim(0), countedIndices(node, 1, 2), images.dim(3));
  ResizedAxis height(node, images.dim(1), shape[1]);
  ResizedAxis width(node, images.dim(2), shape[2]);
  Interpolation y(height, shape[1], kind), x(width, shape[2], kind);
  auto alongRow = [&](Indices i) {
    return x.blend(i[2],
                   [&](const Index &column) { return asFloat(images(replaced(i, 2, column))); });
  };
  bool isSeparate = (shape[1] >= images.dim(1)).isTrue() &&
                    (kind == Interpolation::Kind::Cubic || (shape[3] < kManyChannels).isTrue());
  Tensor rows = isSeparate ? map(replaced(shape, 1, images.dim(1)), alongRow) : Tensor();
  return map(shape, [&](Indices i) {
    return y.blend(i[1], [&](const Index &row) {
      return isSeparate ? rows(replaced(i, 1, row)) : alongRow(replaced(i, 1, row));
    });
  });
}

using TapsOf = WeightedPixels (ResizedAxis::*)(const Index &) const;

/// Hands each gradient back to the pixels that it was read from, one axis after the other.
static Tensor resizeGradient(const Node &node, TapsOf tapsOf) {
  Tensor gradients = typedInput(node, 0, Takes::Numbers, /*rank=*/4);
  const Tensor &original = node.input(1);
  bool isSize = tapsOf == &ResizedAxis::nearestTaps;
  Shape sizes = isSize ? countedIndices(node, 1, 2) : Shape(node.input(1, 4).shape().slice(1, 2));
  DType dtype = isSize ? gradients.dtype() : original.dtype();
  for (int64_t axis : {2, 1}) {
    ResizedAxis resized(node, sizes[axis - 1], gradients.dim(axis));
    Shape shape = replaced(gradients.shape(), axis, asExtent(sizes[axis - 1]));
    requireAddressable(node, shape);
    auto spreadLine = [&](Indices line, ArrayRef<Buffer> sums) {
      forRange(0, gradients.dim(axis), [&](const Index &output) {
        Expr gradient = convert(gradients(inserted(line, axis, output)), dtype);
        for (const WeightedPixel &tap : (resized.*tapsOf)(output)) {
          Shape at = inserted(line, axis, tap.pixel);
          sums[0].store(at, sums[0].load(at) + gradient * tap.weight.like(gradient));
        }
      });
    };
    gradients = serial(removed(shape, axis), filled(shape, 0, dtype), spreadLine).front();
  }
  return gradients;
}

static Results cropAndResize(const Node &node) {
  const Tensor &images = typedInput(node, 0, Takes::Numbers, /*rank=*/4);
  const Tensor &boxes = typedInput(node, 1, Takes::Floats, /*rank=*/2);
  const Tensor &owners = typedInput(node, 2, Takes::Integers, /*rank=*/1);
  Index count = node.unify(boxes.dim(0), owners.dim(0), "the numbers of boxes and of box indices");
  node.unify(boxes.dim(1), 4, "the number of a box's coordinates and 4");
  Shape sizes = countedIndices(node, 3, 2);
  for (auto [from, to] : llvm::zip_equal(images.shape().slice(1, 2), sizes))
    node.require((from > 0) & (from <= kMaxCroppedSize) & (to > 0),
                 "cannot crop from size {0} to {1}", {from, to});
  Shape shape = joined(count, sizes, images.dim(3));
  requireAddressable(node, shape);
  requireAll(
      node, count, [&](Indices i) { return inBounds(Index::of(owners(i)), images.dim(0)); },
      "a box index is out of range");
  requireAll(
      node, boxes.shape(), [&](Indices i) { return isFinite(boxes(i)); }, "a box is not finite");
  bool isBilinear = node.choiceAttr("method", {"bilinear", "nearest"}) == "bilinear";
  double outside = node.floatAttr("extrapolation_value");

  return map(shape, [&](Indices i) {
    auto cropped = [&](int axis) {
      Expr begin = asFloat(boxes({i[0], axis}));
      return CroppedAxis(begin, asFloat(boxes({i[0], axis + 2})), images.dim(axis + 1),
                         sizes[axis]);
    };
    CroppedAxis y = cropped(0);
    CroppedAxis x = cropped(1);
    Shape at = replaced(i, 0, Index::of(owners(i[0])));
    Expr sample =
        isBilinear ? sampleBilinear(images, y, x, at) : asFloat(sampleNearest(images, y, x, at));
    return select(y.isInside(i[1]) & x.isInside(i[2]), sample, outside);
  });
}

static Results quantizedResize(const Node &node) {
  if (node.input(0).dtype() != DType::UInt8)
    node.refuse("its images must be quint8");
  return {resize(node, sampleFixedPoint).front(), scalarInput(node, 2), scalarInput(node, 3)};
}

static const OpFamily resizeOps([](OpTable &ops) {
  ops.add("CropAndResize", cropAndResize).needsRank(0, 4).needsRank(1, 2).needsRank(2, 1);
  ops.add("QuantizedResizeBilinear", quantizedResize).needsRank(0, 4);
  ops.add("ResizeBicubic", interpolate, Interpolation::Kind::Cubic).needsRank(0, 4);
  ops.add("ResizeBilinear", interpolate, Interpolation::Kind::Linear).needsRank(0, 4);
  ops.add("ResizeNearestNeighbor", [](const Node &node) { return resize(node, sampleNearest); })
      .needsRank(0, 4);
  auto addGradient = [&](StringRef kind, TapsOf tapsOf) {
    ops.add(kind, [=](const Node &node) { return resizeGradient(node, tapsOf); }).needsRank(0, 4);
  };
  addGradient("ResizeNearestNeighborGrad", &ResizedAxis::nearestTaps);
  addGradient("ResizeBilinearGrad", &ResizedAxis::linearTaps);
  addGradient("ResizeBicubicGrad", &ResizedAxis::cubicTaps);
});
