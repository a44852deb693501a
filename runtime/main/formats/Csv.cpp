#include "runtime/main/formats/Csv.h"

#include "runtime/main/Numbers.h"
#include "runtime/main/formats/Binary.h"
#include "runtime/main/formats/Bytes.h"
#include "runtime/main/formats/Elements.h"
#include "runtime/main/formats/Rows.h"
#include "runtime/main/formats/Shapes.h"
#include "runtime/main/formats/Strings.h"
#include "runtime/main/formats/Unicode.h"
#include "runtime/support/Scanner.h"

namespace tfaot::runtime {
namespace {

/// Spaces separate only where nothing else does, and one column counts as having commas.
constexpr std::string_view csvSeparators = "\t;|, ,";

/// A comma that is within a cell is no separator.
char decimalMarkOf(std::string_view cell) { return contains(cell, ',') ? ',' : '.'; }

bool isNumber(std::string_view cell) { return parseBinary(cell, decimalMarkOf(cell)).has_value(); }

/// Such as 12 kg, n/a or #DIV/0!, which must be refused rather than passed over as a title.
bool isSpoiltNumber(std::string_view cell) {
  for (const char *word : {"", "n/a", "#n/a", "na", "null", "none", "?"})
    if (spells(cell, word))
      return true;
  if (cell.starts_with('#'))
    return contains("#!?", cell.back());
  for (char character : cell)
    if (isDigit(character) || isLetter(character))
      return isDigit(character);
  return false;
}

/// As in 1,234, which is a little above 1 in one country and above a thousand in another.
bool mayGroupThousands(std::string_view cell) {
  Scanner scanner(cell);
  scanner.take("-");
  std::string_view before = scanner.takeField(decimalMarkOf(cell));
  return before.size() <= 3 && parseNumber(before) > 0 && scanner.rest().size() == 3 &&
         parseNumber(scanner.rest());
}

class CsvReader {
public:
  CsvReader(std::string_view text, OwnedTensor &tensor, Error &error)
      : rows(text, csvSeparators), tensor(tensor), error(error) {}

  bool read(const tfaot_tensor &input) {
    tensor.type = input.type;
    if (!passTitles())
      return false;
    firstLine = rows.line;
    indent = rows.indent;
    width = rows.cells.size();
    startsWithColumnNumbers = countsFromZero();
    do {
      if (!isComment() && !readRow())
        return false;
    } while (rows.next());
    if (rows.isOutOfMemory)
      return error.outOfMemory();
    const int64_t found[] = {height, static_cast<int64_t>(width)};
    return checkDoubts() &&
           (fitShape(found, input, FlatList::IsOneItem, tensor, error) || suspectCommas(width));
  }

private:
  bool isComment() const {
    std::string_view first = rows.cells[0].written;
    return first == "#" || first.starts_with("# ");
  }

  size_t countCells(bool (*test)(std::string_view)) const {
    size_t count = 0;
    for (const Cell &cell : rows.cells)
      count += test(cell.text) ? 1 : 0;
    return count;
  }

  /// Stops at the first row of numbers. One that has both words and numbers may be spoilt data, so
  /// it is passed over only if a header follows.
  bool passTitles() {
    bool isInDoubt = false;
    size_t titleIndent = 0;
    size_t titleEnd = 0;
    while (rows.next()) {
      size_t numbers = countCells(isNumber);
      if (numbers == rows.cells.size())
        return !isInDoubt && checkHeader(titleIndent, titleEnd);
      if (isComment())
        continue;
      titleIndent = rows.indent;
      titleEnd = rows.indent + rows.cells.size();
      if (numbers == 0 && countCells(isSpoiltNumber) < rows.cells.size())
        isInDoubt = false;
      else if (!std::exchange(isInDoubt, true))
        blameFirstWord();
    }
    if (rows.isOutOfMemory)
      return error.outOfMemory();
    return !isInDoubt && error.fail("it has no row of numbers");
  }

  /// Compares the columns that the last title spans with those of the first numbers.
  bool checkHeader(size_t first, size_t end) {
    size_t numbersEnd = rows.indent + rows.cells.size();
    if (first == rows.indent + 1 && end == numbersEnd)
      return error.fail("its first column has no title, so it may be an index; remove it");
    if (first == rows.indent && end > numbersEnd && rows.separator != ' ')
      return error.fail("line %zu has no value in column %zu, which has a title above it",
                        rows.line, numbersEnd + 1);
    return true;
  }

  void blameFirstWord() {
    size_t column = 0;
    while (isNumber(rows.cells[column].text))
      ++column;
    readCell(column);
  }

  bool countsFromZero() const {
    for (size_t column = 0; column < width; ++column)
      if (parseNumber(rows.cells[column].text) != static_cast<int64_t>(column))
        return false;
    return true;
  }

  bool readRow() {
    for (size_t column = 0; column < rows.cells.size(); ++column)
      if (!readCell(column) || !noteDecimalMark(rows.cells[column].text))
        return false;
    ++height;
    if (rows.indent == indent && rows.cells.size() == width)
      return true;
    error.fail("line %zu has values in columns %zu to %zu, but line %zu in %zu to %zu", rows.line,
               rows.indent + 1, rows.indent + rows.cells.size(), firstLine, indent + 1,
               indent + width);
    return suspectCommas(std::max(width, rows.cells.size()));
  }

  bool readCell(size_t column) {
    std::string_view cell = rows.cells[column].text;
    return appendNumber(cell, decimalMarkOf(cell), tensor, error) ||
           failedAt(error, "line %zu, column %zu", rows.line, rows.indent + column + 1);
  }

  bool noteDecimalMark(std::string_view cell) {
    char mark = decimalMarkOf(cell);
    if (!contains(cell, mark)) {
      hasLaterWholeNumber |= height > 0 && std::ranges::none_of(cell, isLetter);
      return true;
    }
    isMarkCertain |= !mayGroupThousands(cell);
    if (firstMarked.empty()) {
      firstMarked = cell;
      firstMarkedLine = rows.line;
    }
    return mark == decimalMarkOf(firstMarked) ||
           error.fail("line %zu has %s, but line %zu has %s; use one decimal mark, and no "
                      "separator of thousands",
                      rows.line, excerpt(cell).data(), firstMarkedLine,
                      excerpt(firstMarked).data());
  }

  /// Refuses what could as well mean other numbers.
  bool checkDoubts() {
    char usualMark = rows.separator == ';' ? ',' : '.';
    if (!firstMarked.empty() && !isMarkCertain && decimalMarkOf(firstMarked) != usualMark)
      return error.fail("the mark in %s on line %zu may be decimal or separate thousands; write "
                        "decimals with '%c', and thousands with none",
                        excerpt(firstMarked).data(), firstMarkedLine, usualMark);
    // pandas numbers the columns that have no names, and gives every float a point.
    if (startsWithColumnNumbers && width > 1 && height > 1 && !hasLaterWholeNumber)
      return error.fail("line %zu may be a header that numbers the columns; remove it, or write "
                        "0.0 if it is data",
                        firstLine);
    return true;
  }

  /// One column with decimal commas has no semicolon to give it away. Returns false.
  bool suspectCommas(size_t columns) {
    if (rows.separator == ',' && columns == 2 && firstMarked.empty())
      error.append(". If these are decimal commas, add the first line sep=;");
    return false;
  }

  Rows rows;
  OwnedTensor &tensor;
  Error &error;

  size_t firstLine = 0, indent = 0, width = 0;
  int64_t height = 0;
  bool startsWithColumnNumbers = false, hasLaterWholeNumber = false;
  /// The first number with a decimal mark, and whether any proves it to be one.
  std::string_view firstMarked;
  size_t firstMarkedLine = 0;
  bool isMarkCertain = false;
};

/// A spreadsheet would compute a formula or reformat a number, even in quotes, but for an
/// apostrophe.
void writeTextCell(Printer &file, std::string_view text) {
  std::string_view start = trim(text);
  bool isFormula = !start.empty() && contains("=+-@\r\n", start.front());
  file.put(isFormula || isNumber(start) ? "\"'" : "\"");
  for (char character : text) {
    if (character == '"')
      file.put('"');
    file.put(character);
  }
  file.put('"');
}

} // namespace

bool readCsv(std::string_view bytes, const tfaot_tensor &input, OwnedTensor &tensor, Error &error) {
  Array<char> text;
  return decodeText(bytes, text, error) && CsvReader(viewOf(text), tensor, error).read(input);
}

size_t rowLength(const tfaot_tensor &tensor) {
  size_t rank = tensor.rank;
  while (rank > 2 && tensor.shape[rank - 1] == 1)
    --rank;
  return rank > 0 ? tensor.shape[rank - 1] : 1;
}

void writeCsv(Printer &file, const tfaot_tensor &tensor, const Labels &labels, char separator) {
  Numbers numbers(tensor);
  size_t columns = tensor.rank > 1 || !labels.empty() ? rowLength(tensor) : 1;
  columns *= numbers.isComplex() ? 2 : 1;
  auto endCell = [&](size_t index) { file.put((index + 1) % columns ? separator : '\n'); };
  for (size_t index = 0; index < labels.size(); ++index) {
    writeTextCell(file, labels[index]);
    endCell(index);
  }
  for (size_t index = 0; index < numbers.size(); ++index) {
    // Unlike true and false, 1 and 0 are the same in every language of a spreadsheet.
    if (tensor.type == TFAOT_BOOL)
      file.put(numbers.bitsAt(index) ? '1' : '0');
    else
      file.put(spellToReadBack(tensor, index).data());
    endCell(index);
  }
}

} // namespace tfaot::runtime
