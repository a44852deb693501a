#include "runtime/main/Difference.h"

#include "runtime/support/Numbers.h"

#include <algorithm>
#include <cmath>

namespace tfaot::runtime {

/// Terms that cancel leave rounding noise, so a smaller peak than this counts as this.
constexpr double minPeak = 1e-2;

/// The same as tfaot's tests allow against TensorFlow.
static std::optional<double> toleranceOf(tfaot_type type) {
  switch (type) {
  case TFAOT_FLOAT16:
  case TFAOT_BFLOAT16:
    return 1e-2;
  case TFAOT_FLOAT32:
  case TFAOT_COMPLEX64:
    return 1e-4;
  case TFAOT_FLOAT64:
  case TFAOT_COMPLEX128:
    return 1e-9;
  default:
    return std::nullopt;
  }
}

static double distance(double first, double second) {
  if (first == second || (std::isnan(first) && std::isnan(second)))
    return 0;
  return std::isfinite(first) && std::isfinite(second) ? std::abs(first - second) : INFINITY;
}

Difference measureDifference(const tfaot_tensor &found, const tfaot_tensor &reference) {
  if (!std::ranges::equal(shapeOf(found), shapeOf(reference)))
    return {INFINITY, false};
  Numbers numbers(found);
  Numbers wanted(reference);
  double peak = minPeak;
  double largest = 0;
  // A double does not tell all 64-bit integers apart.
  bool hasSameBits = true;
  for (size_t index = 0; index < wanted.size(); ++index) {
    if (std::isfinite(wanted[index]))
      peak = std::max(peak, std::abs(wanted[index]));
    largest = std::max(largest, distance(numbers[index], wanted[index]));
    hasSameBits &= numbers.bitsAt(index) == wanted.bitsAt(index);
  }
  std::optional<double> tolerance = toleranceOf(reference.type);
  return {largest / peak, tolerance ? largest / peak <= *tolerance : hasSameBits};
}

} // namespace tfaot::runtime
