#include "compiler/algorithms/quantized/LinearFit.h"

using namespace mlir;
using namespace tfaot;

namespace {

struct Point {
  int64_t x, y, value;
};

} // namespace

/// Each point bounds the offset from below and from above, unless it is clamped on that side.
static std::optional<int64_t> findOffset(const LinearFit &fit, ArrayRef<Point> points, int64_t low,
                                         int64_t high) {
  int64_t least = INT32_MIN;
  int64_t most = INT32_MAX;
  for (const Point &point : points) {
    int64_t sum = (point.x * fit.left) + (point.y * fit.right);
    least = std::max(least, (point.value > low ? point.value << fit.shift : INT32_MIN) - sum);
    most = std::min(most,
                    (point.value < high ? ((point.value + 1) << fit.shift) - 1 : INT32_MAX) - sum);
    if (least > most)
      return std::nullopt;
  }
  return least;
}

std::optional<LinearFit> LinearFit::find(Exact exact, std::array<double, 2> slopes,
                                         const Quantization &x, const Quantization &y,
                                         const Quantization &result, Bounds bounds) {
  // The sum must fit in int32 for any bytes and zero points.
  double largest = 256 * (std::abs(slopes[0]) + std::abs(slopes[1]) + 1);
  int shift = std::min(30 - std::ilogb(largest), 22);
  if (x.highest() > UINT8_MAX || y.highest() > UINT8_MAX || shift < 1)
    return std::nullopt;

  int32_t low = result.nearest(bounds.low);
  int32_t high = result.nearest(bounds.high);
  std::vector<Point> points;
  for (int32_t a : llvm::seq_inclusive(x.lowest(), x.highest()))
    for (int32_t b : llvm::seq_inclusive(y.lowest(), y.highest()))
      points.push_back(
          {a, b,
           std::clamp(exact(a - x.zeroPoint, b - y.zeroPoint) + result.zeroPoint, low, high)});

  for (int64_t leftNudge : {0, -1, 1}) {
    for (int64_t rightNudge : {0, -1, 1}) {
      LinearFit fit{std::llround(std::ldexp(slopes[0], shift)) + leftNudge,
                    std::llround(std::ldexp(slopes[1], shift)) + rightNudge, 0, shift};
      if (std::optional<int64_t> offset = findOffset(fit, points, low, high))
        return LinearFit{fit.left, fit.right, *offset, shift};
    }
  }
  return std::nullopt;
}
