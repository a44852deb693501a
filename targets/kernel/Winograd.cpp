// The points are 0, pairs of opposite numbers, and infinity, in that order. A pair shares the even
// and the odd half of each sum.

#include "targets/kernel/Winograd.h"

#include <cmath>

using namespace mlir;
using namespace tfaot;

using Numbers = SmallVector<double>;

/// With 5/8 and 3/2, a 3x3 convolution has 3 times the rounding error of the direct sum. With the
/// textbook's 1 and 2, its worst errors are 4 times as large again.
static Numbers finitePoints(int64_t count) {
  return count == 4 ? Numbers{0, 1, -1} : Numbers{0, 0.625, -0.625, 1.5, -1.5};
}

/// The coefficients, lowest first, of the polynomial that is 0 at all `points` but one.
static Numbers vanishingAt(ArrayRef<double> points, size_t exception) {
  Numbers coefficients{1};
  for (auto [number, root] : llvm::enumerate(points)) {
    if (number == exception)
      continue;
    coefficients.insert(coefficients.begin(), 0);
    for (size_t power = 0; power + 1 < coefficients.size(); ++power)
      coefficients[power] -= root * coefficients[power + 1];
  }
  return coefficients;
}

static Expr addMultiple(const Expr &sum, double factor, const Expr &value) {
  if (!sum.exists())
    return factor == 1 ? value : value * factor;
  if (std::abs(factor) == 1)
    return factor > 0 ? sum + value : sum - value;
  return mulAdd(value, factor, sum);
}

static Expr weightedSum(ArrayRef<double> factors, Carried values) {
  Expr sum;
  // Starting from a term that needs no multiplication saves one.
  for (bool units : {true, false})
    for (auto [factor, value] : llvm::zip(factors, values))
      if (factor != 0 && (factor == 1) == units)
        sum = addMultiple(sum, factor, value);
  return sum;
}

/// Appends the weighted sum, and then the same with the odd terms negated.
static void appendPair(Exprs &results, ArrayRef<double> factors, Carried values) {
  double lead = factors[(factors.size() / 2 * 2) - 1];
  Numbers even(factors.size());
  Numbers odd(factors.size());
  for (auto [power, factor] : llvm::enumerate(factors))
    (power % 2 == 0 ? even : odd)[power] = power % 2 == 0 ? factor : factor / lead;
  Expr evenSum = weightedSum(even, values);
  Expr oddSum = weightedSum(odd, values);
  results.append({addMultiple(evenSum, lead, oddSum), addMultiple(evenSum, -lead, oddSum)});
}

Exprs Winograd::evaluateInputs(Carried inputs) const {
  if (pointCount == 1)
    return Exprs(inputs);
  Numbers points = finitePoints(pointCount);
  Exprs values{weightedSum(vanishingAt(points, 0), inputs)};
  for (size_t pair = 1; pair < points.size(); pair += 2)
    appendPair(values, vanishingAt(points, pair), inputs);
  values.push_back(weightedSum(vanishingAt(points, points.size()), inputs));
  return values;
}

Exprs Winograd::evaluateWeights(Carried weights) const {
  if (pointCount == 1)
    return Exprs(weights);
  Numbers points = finitePoints(pointCount);
  auto factorsAt = [&](size_t point) {
    return llvm::map_to_vector(llvm::seq(tapCount),
                               [&](int64_t power) { return std::pow(points[point], power); });
  };
  Exprs values{weightedSum(factorsAt(0), weights)};
  for (size_t pair = 1; pair < points.size(); pair += 2)
    appendPair(values, factorsAt(pair), weights);
  values.push_back(weights.back());
  return values;
}

Exprs Winograd::interpolate(Carried products) const {
  if (pointCount == 1)
    return Exprs(products);
  Numbers points = finitePoints(pointCount);
  Exprs results(outputs());
  results.front() = products.front();
  results.back() = products.back();
  for (size_t pair = 1; pair < points.size(); pair += 2) {
    std::array halves{products[pair] + products[pair + 1], products[pair] - products[pair + 1]};
    for (auto [power, result] : llvm::enumerate(results))
      result = addMultiple(result, std::pow(points[pair], power), halves[power % 2]);
  }
  return results;
}

double Winograd::scaleAt(int64_t point) const {
  if (point == pointCount - 1)
    return 1;
  // The division of Lagrange's interpolation.
  Numbers points = finitePoints(pointCount);
  double divisor = 0;
  Numbers coefficients = vanishingAt(points, point);
  for (double coefficient : llvm::reverse(coefficients))
    divisor = (divisor * points[point]) + coefficient;
  return 1 / divisor;
}

double WinogradTile::scaleAt(int64_t point) const {
  return axes[0].scaleAt(point / axes[1].points()) * axes[1].scaleAt(point % axes[1].points());
}

/// Applies `transform` down each column of a grid whose sides are `size`, and then along each row.
static void transformGrid(const WinogradTile &tile, int64_t (Winograd::*size)() const,
                          Exprs (Winograd::*transform)(Carried) const, WinogradTile::Source source,
                          WinogradTile::Sink sink) {
  const auto &[vertical, horizontal] = tile.axes;
  SmallVector<Exprs> columns;
  for (int64_t x = 0; x < (horizontal.*size)(); ++x)
    columns.push_back((vertical.*transform)(llvm::map_to_vector(
        llvm::seq((vertical.*size)()), [&](int64_t y) { return source(y, x); })));
  int64_t position = 0;
  for (size_t y = 0; y < columns.front().size(); ++y)
    for (const Expr &result : (horizontal.*transform)(
             llvm::map_to_vector(columns, [&](const Exprs &column) { return column[y]; })))
      sink(position++, result);
}

void WinogradTile::evaluateInputs(Source input, Sink value) const {
  transformGrid(*this, &Winograd::points, &Winograd::evaluateInputs, input, value);
}

void WinogradTile::evaluateWeights(Source weight, Sink value) const {
  transformGrid(*this, &Winograd::taps, &Winograd::evaluateWeights, weight, value);
}

void WinogradTile::interpolate(Source product, Sink output) const {
  transformGrid(*this, &Winograd::points, &Winograd::interpolate, product, output);
}
