// Tells the empty rows that space a table out from those that may be missing values.

#pragma once

#include "runtime/main/formats/Rows.h"

namespace tfaot::runtime {

/// pandas writes a row of NaN as ",,", or as "" in a single column. A spreadsheet writes an empty
/// cell of a single column as an empty line.
class EmptyRowFinder {
public:
  /// The table's numbers end before the column `end`.
  EmptyRowFinder(size_t width, size_t end, bool hasHeader)
      : width(width), end(end), hasStarted(hasHeader) {}

  /// Takes each row after the titles. Returns how many rows, up to this one, have turned out to lie
  /// within the table.
  size_t addRow(const Rows &rows);

  /// The first line that may stand for missing values, or 0.
  size_t findDoubtfulLine() const;

private:
  size_t width, end;
  bool hasStarted;
  size_t pending = 0, pendingLine = 0, firstLine = 0;
  bool hasQuotes = false, hasInteger = false, followsNumbers = false, hasAdjacentRows = false;
};

} // namespace tfaot::runtime
