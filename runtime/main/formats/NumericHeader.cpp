#include "runtime/main/formats/NumericHeader.h"

#include "runtime/main/formats/Elements.h"

namespace tfaot::runtime {

bool NumericHeader::addRow(const Array<Cell> &cells) {
  bool areIntegers = std::ranges::all_of(cells, &Cell::isInteger);
  bool isFirst = !std::exchange(hasRow, true);
  hasIntegerRow |= !isFirst && areIntegers;
  hasDecimalRow |= !isFirst && !areIntegers;
  hasUnquotedRow |= !isFirst && std::ranges::none_of(cells, &Cell::isQuoted);
  if (!isFirst && (!startsAsAxis || hasAxisRow) && !standsAbove())
    return true;

  values.clear();
  for (const Cell &cell : cells)
    if (!values.push(parseFinite(cell.text, decimalMarkOf(cell.text)).value_or(0)))
      return false;
  if (!isFirst) {
    hasAxisRow |= isAxis();
    for (double value : values)
      laterMaximum = std::max(laterMaximum, __builtin_fabs(value));
    return true;
  }
  // A few small numbers are evenly spaced by chance, or because someone typed them.
  startsAsAxis = isAxis() && (values.size() > 4 || values[0] >= 100);
  isQuoted = std::ranges::all_of(cells, &Cell::isQuoted);
  firstMinimum = values[0];
  countsFromZero = areIntegers;
  for (size_t column = 0; column < values.size(); ++column)
    countsFromZero &= values[column] == static_cast<double>(column);
  auto isLess = [](double a, double b) { return a < b; };
  ascends = values.size() > 1 && std::ranges::is_sorted(values, isLess);
  std::ranges::sort(values, isLess);
  hasDistinctIntegers = areIntegers && std::ranges::adjacent_find(values) == values.end();
  return true;
}

/// Whether the values are evenly spaced, as years are. A spectrometer's many wavelengths nearly
/// are.
bool NumericHeader::isAxis() const {
  if (values.size() < 3)
    return false;
  double tolerance = values.size() > 4 ? 0.1 : 1e-6;
  for (size_t column = 2; column < values.size(); ++column) {
    double step = values[column] - values[column - 1];
    double previous = values[column - 1] - values[column - 2];
    if (!(__builtin_fabs(step - previous) < tolerance * __builtin_fabs(previous)))
      return false;
  }
  return true;
}

/// Whether the first row ascends and dwarfs all others, as wavelengths do their absorbances.
bool NumericHeader::standsAbove() const {
  return ascends && firstMinimum >= 100 && firstMinimum > 10 * laterMaximum;
}

bool NumericHeader::isLikely() const {
  // pandas numbers the columns that have no names.
  if (countsFromZero || (isQuoted && hasUnquotedRow) || standsAbove())
    return true;
  if (hasDistinctIntegers && hasDecimalRow && (ascends || !hasIntegerRow))
    return true;
  return startsAsAxis && !hasAxisRow;
}

} // namespace tfaot::runtime
