// Notices when the first row of numbers in a table may be the names of its columns.

#pragma once

#include "runtime/main/formats/Rows.h"

namespace tfaot::runtime {

class NumericHeader {
public:
  /// Takes each row of numbers in turn. Returns false if memory ran out.
  [[nodiscard]] bool addRow(const Array<Cell> &cells);

  /// For a table that has more rows.
  bool isLikely() const;

private:
  bool isAxis() const;
  bool standsAbove() const;

  /// Of the row that is being added.
  Array<double> values;
  bool hasRow = false;
  /// What the first row is like.
  bool countsFromZero = false, hasDistinctIntegers = false, ascends = false, startsAsAxis = false;
  bool isQuoted = false;
  double firstMinimum = 0;
  /// What some later row is like.
  bool hasDecimalRow = false, hasIntegerRow = false, hasAxisRow = false, hasUnquotedRow = false;
  double laterMaximum = 0;
};

} // namespace tfaot::runtime
