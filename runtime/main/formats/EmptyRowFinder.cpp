#include "runtime/main/formats/EmptyRowFinder.h"

namespace tfaot::runtime {

size_t EmptyRowFinder::addRow(const Rows &rows) {
  bool isEmpty = rows.cells.empty();
  hasAdjacentRows |= std::exchange(followsNumbers, !isEmpty) && !isEmpty;
  hasInteger |= std::ranges::any_of(rows.cells, &Cell::isInteger);
  hasStarted |= !isEmpty || rows.hasEmptyQuotes;
  if (isEmpty) {
    if (!hasStarted || (width > 1 && rows.indent < end))
      return 0;
    pendingLine = pending++ == 0 ? rows.line : pendingLine;
    hasQuotes |= rows.hasEmptyQuotes;
    // Empty lines may just end the file.
    if (!rows.hasEmptyQuotes && width == 1)
      return 0;
  }
  firstLine = firstLine == 0 && pending > 0 ? pendingLine : firstLine;
  return std::exchange(pending, 0);
}

size_t EmptyRowFinder::findDoubtfulLine() const {
  // As Python's csv module writes on Windows.
  bool isDoubleSpaced = !hasAdjacentRows && pending > 0;
  // A column with a NaN is one of floats, and pandas gives each of those a point.
  return hasQuotes || (width == 1 ? !isDoubleSpaced : !hasInteger) ? firstLine : 0;
}

} // namespace tfaot::runtime
