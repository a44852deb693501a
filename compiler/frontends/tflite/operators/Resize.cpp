// Resizing images. A quantized result has the scale of the input.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tflite/operators/Delegate.h"

using namespace mlir;

namespace tfaot::tflite {
namespace {

/// The two pixels around an output, along one axis.
struct Taps {
  std::array<Index, 2> pixels;
  std::array<Expr, 2> weights;
};

struct BilinearAxis {
  static constexpr int kFractionBits = 10;
  static constexpr int64_t kOne = 1 << kFractionBits;

  BilinearAxis(const Node &node, const Index &from, const Index &to)
      : size(from), usesCentres(node.boolAttr("half_pixel_centers")) {
    bool alignsCorners = node.boolAttr("align_corners");
    if (alignsCorners && usesCentres)
      node.refuse("cannot have both align_corners and half_pixel_centers");
    node.require((from > 0) & (to > 0) & (max(from, to) < INT32_MAX / kOne),
                 "cannot resize from size {0} to {1}", {from, to});
    Index corner = alignsCorners ? oneIfPositive(to - 1) : Index(0);
    inputSpan = from - corner;
    outputSpan = asExtent(max(to - corner, 1));
  }

  Index pixel(const Index &at) const { return max(min(at, size - 1), 0); }

  /// The weights are int64, with `kFractionBits`.
  Taps fixedPointTaps(const Index &output) const {
    Index step = (kOne * inputSpan + outputSpan / 2) / outputSpan;
    Index at = output * step + (usesCentres ? step / 2 - kOne / 2 : Index(0));
    Index lower = pixel(at / kOne);
    Expr weight = convert(at - lower * kOne, DType::Int64);
    return {{lower, pixel(ceilDiv(at, kOne))}, {kOne - weight, weight}};
  }

  Taps floatTaps(const Index &output) const {
    auto real = [](const Expr &x) { return convert(x, DType::Float32); };
    double half = usesCentres ? 0.5 : 0;
    Expr at = unfused((real(output) + half) * (real(inputSpan) / real(outputSpan))) - half;
    Index lower = pixel(Index::of(asInt32(apply<math::FloorOp>(at))));
    Expr weight = at - real(lower);
    return {{lower, pixel(Index::of(asInt32(apply<math::CeilOp>(at))))}, {1 - weight, weight}};
  }

  /// Keeps a product from being fused with the next addition, which could change a byte.
  static Expr unfused(const Expr &product) { return min(product, INT32_MAX); }

  Index size, inputSpan, outputSpan;
  bool usesCentres;
};

} // namespace

/// uint8 is blended in float32, and the signed types in fixed point.
static Results quantizedBilinear(const Node &node) {
  const Tensor &images = node.input(0, /*rank=*/4);
  Shape sizes = countedIndices(node, 1, 2);
  BilinearAxis y(node, images.dim(1), sizes[0]);
  BilinearAxis x(node, images.dim(2), sizes[1]);
  bool isInFloat = images.dtype() == DType::UInt8;
  auto taps = isInFloat ? &BilinearAxis::floatTaps : &BilinearAxis::fixedPointTaps;
  return map(joined(images.dim(0), sizes, images.dim(3)), [&](Indices i) {
    Taps rows = (y.*taps)(i[1]);
    Taps columns = (x.*taps)(i[2]);
    Expr sum = 0;
    for (int column : {0, 1})
      for (int row : {0, 1}) {
        Expr value = images({i[0], rows.pixels[row], columns.pixels[column], i[3]});
        Expr term = value.like(rows.weights[row]) * rows.weights[row] * columns.weights[column];
        sum = sum + (isInFloat ? BilinearAxis::unfused(term) : term);
      }
    return convert(isInFloat ? asInt32(sum + 0.5)
                             : roundingShiftRight(sum, 2 * BilinearAxis::kFractionBits),
                   images.dtype());
  });
}

static const OpFamily resizeOperators([](OpTable &ops) {
  addQuantizable(ops, "tfl.RESIZE_BILINEAR", "ResizeBilinear", quantizedBilinear);
  addEquivalent(ops, "tfl.RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighbor",
                OnQuantized::UsesIntegers);
});

} // namespace tfaot::tflite
