#include "targets/kernel/WinogradGuard.h"

#include "dialects/expr/Floats.h"

#include <numeric>

using namespace mlir;
using namespace tfaot;

/// How many times smaller than the tile's average a window may be. In trained networks a few in a
/// hundred tiles exceed 4, and almost none exceeds this.
constexpr double kMaxImbalance = 8;
/// Beside this, the squares that have vanished do not count.
constexpr double kMinSquares = 0x1p-100;

namespace {

/// The regions along one axis that lie whole in a window, and the first output to have them.
struct Span {
  int64_t begin, end, output;
};

} // namespace

static SmallVector<Span> spansOf(const Winograd &axis, int64_t side) {
  SmallVector<Span> spans;
  for (int64_t output : llvm::seq(axis.outputs())) {
    Span span{llvm::divideCeilSigned(output, side), (output + axis.taps()) / side, output};
    if (spans.empty() || spans.back().begin != span.begin)
      spans.push_back(span);
  }
  return spans;
}

int64_t WinogradGuard::regionsAlong(size_t axis) const {
  return llvm::divideCeilSigned(algorithm.axes[axis].points(), regionSide(axis));
}

void WinogradGuard::add(MutableArrayRef<Expr> magnitudes, int64_t y, int64_t x,
                        const Expr &input) const {
  Expr &magnitude = magnitudes[(y / regionSide(0) * regionsAlong(1)) + (x / regionSide(1))];
  magnitude = measure == Measure::Square ? mulAdd(input, input, magnitude) : magnitude + abs(input);
}

Expr WinogradGuard::isBalanced(Carried magnitudes, Indices outputs) const {
  Expr minimum;
  for (const Span &down : spansOf(algorithm.axes[0], regionSide(0))) {
    for (const Span &across : spansOf(algorithm.axes[1], regionSide(1))) {
      Expr window;
      for (int64_t y : llvm::seq(down.begin, down.end))
        for (const Expr &region :
             magnitudes.slice((y * regionsAlong(1)) + across.begin, across.end - across.begin))
          window = window.exists() ? window + region : region;
      if (int64_t count = (down.end - down.begin) * (across.end - across.begin); count > 1)
        window = window * (1.0 / static_cast<double>(count));
      window = select((outputs[0] > down.output) & (outputs[1] > across.output), window,
                      elementary::kInfinity);
      // The total carries any NaN, so this need not.
      minimum = minimum.exists() ? select(window < minimum, window, minimum) : window;
    }
  }
  Expr total = std::accumulate(magnitudes.begin() + 1, magnitudes.end(), magnitudes.front());
  Expr average = total * (1.0 / static_cast<double>(regions()));
  if (measure == Measure::Absolute)
    return minimum * kMaxImbalance - average >= 0;
  return minimum * (kMaxImbalance * kMaxImbalance) - average >= kMinSquares;
}
