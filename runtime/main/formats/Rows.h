// Splits the text of a table into rows and cells.

#pragma once

#include "runtime/os/Array.h"

#include <string_view>

namespace tfaot::runtime {

struct Cell {
  bool isQuoted() const { return text.size() != written.size(); }
  /// Whether it has only digits and a sign.
  bool isInteger() const;

  /// With its quotes, but without the spaces around it.
  std::string_view written;
  /// Within the quotes, where a quote is still doubled.
  std::string_view text;
};

/// A comma that is within a cell is no separator.
char decimalMarkOf(std::string_view cell);

class Rows {
public:
  /// The separator is the one that a first line such as sep=; names, or else the first of
  /// `separators` that the table has, or else the last. Lines end with a line feed.
  Rows(std::string_view text, std::string_view separators);

  /// Moves to the next row that is not empty. Returns false at the end, or if memory ran out.
  bool next();
  /// The same for any row. An empty one has no cells, and `indent` counts the empty ones.
  bool nextOrEmpty();
  void rewind();

  char separator;
  /// Whether the first line names it.
  bool isSeparatorStated = false;
  bool isOutOfMemory = false;
  /// Where the row starts, from 1.
  size_t line = 0;
  /// From the first that is not empty to the last, and how many came before.
  Array<Cell> cells;
  size_t indent = 0;
  /// Whether one of those before is written as "".
  bool hasEmptyQuotes = false;

private:
  bool endsCell(size_t place) const;
  size_t findClosingQuote() const;
  Cell takeCell();

  std::string_view whole, unread;
  size_t linesRead = 0;
};

} // namespace tfaot::runtime
