// Conversions and adjustments of colour. The last axis holds the three channels.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Coordinates.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

namespace {
/// A colour as its place on the wheel, from 0 to 6, and its weakest and strongest channel. The
/// roundings are those of TensorFlow's AdjustHue.
struct Color {
  static Color fromRgb(ArrayRef<Expr> rgb) {
    const Expr &red = rgb[0], &green = rgb[1], &blue = rgb[2];
    Expr minimum = min(min(red, green), blue);
    Expr maximum = max(max(red, green), blue);
    // From one sixth of the wheel to the next, the middle channel rises and falls in turn.
    Expr rising = (clamp(blue, min(red, green), max(red, green)) - minimum) / (maximum - minimum);
    Expr falling = 1 - rising;
    Expr hue = select(
        red < green, select(blue < red, 1 + falling, select(blue > green, 3 + falling, 2 + rising)),
        select(blue <= green, rising, select(blue > red, 4 + rising, 5 + falling)));
    return {select(maximum > minimum, hue, 0), minimum, maximum};
  }

  static Color fromHsv(ArrayRef<Expr> hsv) { return {6 * hsv[0], (1 - hsv[1]) * hsv[2], hsv[2]}; }

  Expr saturation() const { return select(maximum > 0, (maximum - minimum) / maximum, 0); }

  Exprs hsv() const { return {hue / 6, saturation(), maximum}; }

  /// In float32 it is rounded once on every target, as by TensorFlow where there is an FMA. The
  /// last bit shows when the result is widened for a float64 image.
  Expr blend(const Expr &share) const {
    Expr range = maximum - minimum;
    if (!share.elementType().isF32())
      return share * range + minimum;
    return create<math::FmaOp>(share.value(), range.value(), minimum.value()).getResult();
  }

  Exprs rgb() const {
    auto channel = [&](const Expr &share) {
      return select(share >= 1, maximum, blend(max(share, 0)));
    };
    return {channel(max(2 - hue, hue - 4)), channel(min(hue, 4 - hue)),
            channel(min(hue - 2, 6 - hue))};
  }

  Expr hue, minimum, maximum;
};
} // namespace

static Tensor mapPixels(const Node &node, int64_t minRank,
                        function_ref<Exprs(ArrayRef<Expr>)> formula) {
  const Tensor &images = inputOfRankAtLeast(node, 0, minRank, Takes::Floats);
  node.unify(images.dim(-1), 3, "the number of channels and 3");
  Index count = product(images.shape().drop_back());
  Tensor pixels = reshape(images, {count, 3});
  auto convertPixel = [&](const Index &pixel) {
    return formula({pixels({pixel, 0}), pixels({pixel, 1}), pixels({pixel, 2})});
  };
  return reshape(computeTuples(count, 3, images.dtype(), convertPixel), images.shape());
}

static Results adjustHue(const Node &node) {
  Tensor turn = scalarInput(node, 1);
  return mapPixels(node, 3, [&](ArrayRef<Expr> rgb) {
    Color color = Color::fromRgb(rgb);
    Expr turned = color.hue + 6 * turn({}).like(color.hue);
    color.hue = turned - 6 * apply<math::FloorOp>(turned / 6);
    return color.rgb();
  });
}

static Results adjustSaturation(const Node &node) {
  Tensor factor = scalarInput(node, 1);
  return mapPixels(node, 3, [&](ArrayRef<Expr> rgb) {
    Exprs hsv = Color::fromRgb(rgb).hsv();
    hsv[1] = clamp(hsv[1] * factor({}).like(hsv[1]), 0, 1);
    return Color::fromHsv(hsv).rgb();
  });
}

static Results rgbToHsv(const Node &node) {
  return mapPixels(node, 1, [](ArrayRef<Expr> rgb) { return Color::fromRgb(rgb).hsv(); });
}

static Results hsvToRgb(const Node &node) {
  return mapPixels(node, 1, [](ArrayRef<Expr> hsv) { return Color::fromHsv(hsv).rgb(); });
}

static const OpFamily hsvOps([](OpTable &ops) {
  ops.add("RGBToHSV", rgbToHsv).keepsRank();
  ops.add("HSVToRGB", hsvToRgb).keepsRank();
  ops.add("AdjustHue", adjustHue).keepsRank().needsRank(1, 0);
  ops.add("AdjustSaturation", adjustSaturation).keepsRank().needsRank(1, 0);
});
