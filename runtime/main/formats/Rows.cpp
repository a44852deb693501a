#include "runtime/main/formats/Rows.h"

#include "runtime/main/formats/Strings.h"
#include "runtime/support/Scanner.h"

namespace tfaot::runtime {
namespace {

/// A title may have any punctuation, so this is the last line of numbers, or else the last line.
std::string_view findTypicalLine(std::string_view text) {
  std::string_view last;
  while (!text.empty()) {
    size_t start = text.rfind('\n') + 1;
    std::string_view line = trim({text.begin() + start, text.end()});
    text.remove_suffix(text.size() - (start > 0 ? start - 1 : 0));
    bool hasDigit = false;
    bool hasWord = line.starts_with('#');
    for (char character : line) {
      hasDigit |= isDigit(character);
      hasWord |= isLetter(character) && toLower(character) != 'e';
    }
    if (hasDigit && !hasWord)
      return line;
    if (last.empty())
      last = line;
  }
  return last;
}

char findSeparator(std::string_view line, std::string_view separators) {
  for (char separator : separators) {
    bool isInQuotes = false;
    for (char character : line) {
      isInQuotes ^= character == '"';
      if (character == separator && !isInQuotes)
        return separator;
    }
  }
  return separators.back();
}

} // namespace

bool Cell::isInteger() const {
  return std::ranges::all_of(text, [](char c) { return isDigit(c) || c == '-'; });
}

char decimalMarkOf(std::string_view cell) { return contains(cell, ',') ? ',' : '.'; }

Rows::Rows(std::string_view text, std::string_view separators) : unread(text) {
  if (Scanner scanner(text); scanner.take("sep=") && !scanner.take("\n")) {
    separator = scanner.takeCharacter();
    isSeparatorStated = true;
    unread = scanner.rest();
  } else {
    separator = findSeparator(findTypicalLine(text), separators);
  }
  whole = unread;
}

void Rows::rewind() {
  unread = whole;
  linesRead = 0;
}

bool Rows::next() {
  while (nextOrEmpty())
    if (!cells.empty())
      return true;
  return false;
}

bool Rows::nextOrEmpty() {
  cells.clear();
  if (unread.empty())
    return false;
  line = linesRead + 1;
  indent = 0;
  hasEmptyQuotes = false;
  for (bool hasMore = true; hasMore;) {
    Cell cell = takeCell();
    if (cells.empty() && cell.text.empty()) {
      ++indent;
      hasEmptyQuotes |= cell.isQuoted();
    } else if (!cells.push(cell)) {
      isOutOfMemory = true;
    }
    hasMore = unread.starts_with(separator);
    unread.remove_prefix(unread.empty() ? 0 : 1);
  }
  ++linesRead;
  while (!cells.empty() && cells.end()[-1].text.empty())
    cells.truncate(cells.end() - 1);
  return !isOutOfMemory;
}

bool Rows::endsCell(size_t place) const {
  return place == unread.size() || unread[place] == separator || unread[place] == '\n';
}

/// Returns 0 unless quotes enclose the whole cell. Any others are part of its text.
size_t Rows::findClosingQuote() const {
  if (!unread.starts_with('"'))
    return 0;
  size_t closing = unread.find('"', 1);
  while (closing < unread.size() - 1 && unread[closing + 1] == '"')
    closing = unread.find('"', closing + 2);
  if (closing == std::string_view::npos)
    return 0;
  for (size_t place = closing + 1; !endsCell(place); ++place)
    if (unread[place] != ' ')
      return 0;
  return closing;
}

Cell Rows::takeCell() {
  while (unread.starts_with(' '))
    unread.remove_prefix(1);
  size_t closing = findClosingQuote();
  size_t end = closing;
  while (!endsCell(end))
    ++end;
  std::string_view written = trim({unread.begin(), unread.begin() + end});
  unread.remove_prefix(end);
  linesRead += std::ranges::count(written, '\n');
  return {written, closing ? trim({written.data() + 1, closing - 1}) : written};
}

} // namespace tfaot::runtime
