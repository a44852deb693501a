#include "runtime/main/formats/Csv.h"

#include "runtime/main/formats/Binary.h"
#include "runtime/main/formats/Bytes.h"
#include "runtime/main/formats/Elements.h"
#include "runtime/main/formats/EmptyRowFinder.h"
#include "runtime/main/formats/NumericHeader.h"
#include "runtime/main/formats/Shapes.h"
#include "runtime/main/formats/Strings.h"
#include "runtime/main/formats/Unicode.h"
#include "runtime/support/Numbers.h"
#include "runtime/support/Scanner.h"

namespace tfaot::runtime {
namespace {

/// Spaces separate only where nothing else does, and one column counts as having commas.
constexpr std::string_view csvSeparators = "\t;|, ,";

bool isNumber(std::string_view cell) { return parseBinary(cell, decimalMarkOf(cell)).has_value(); }

std::string_view lastWordOf(std::string_view cell) {
  return {cell.begin() + (cell.rfind(' ') + 1), cell.end()};
}

bool endsInNumber(std::string_view cell) { return isNumber(lastWordOf(cell)); }

/// Such as 12 kg, about 1.5, n/a or #DIV/0!, which must be refused rather than passed over as a
/// title.
bool isSpoiltNumber(std::string_view cell) {
  for (const char *word : {"", "n/a", "#n/a", "na", "<na>", "null", "none", "nil", "missing",
                           "unknown", "?", "-", "--", ".", "\u2013", "\u2014"})
    if (spells(cell, word))
      return true;
  bool startsWithWideDigit = cell.starts_with("\xEF\xBC") && cell >= "\uFF10" && cell < "\uFF1A";
  if (std::string_view word = lastWordOf(cell);
      startsWithWideDigit || (isNumber(word) && contains(word, decimalMarkOf(word))))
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
  CsvReader(std::string_view text, const Request &request, TableOptions options,
            OwnedTensor &tensor, Error &error)
      : rows(text, csvSeparators), request(request), options(options), tensor(tensor),
        error(error) {}

  bool read() {
    tensor.type = request.input.type;
    if (!passTitles())
      return false;
    firstLine = rows.line;
    indent = rows.indent;
    width = rows.cells.size();
    EmptyRowFinder emptyRows(width, indent + width, hasHeader);
    for (rows.rewind(); rows.nextOrEmpty();)
      if (rows.line > titleLine && !isComment() &&
          !(fillEmptyRows(emptyRows.addRow(rows)) && (rows.cells.empty() || readRow())))
        return false;
    if (rows.isOutOfMemory)
      return error.outOfMemory();
    if (size_t line = emptyRows.findDoubtfulLine(); line && options.emptyRows == EmptyRows::Unknown)
      return error.fail("line %zu is empty, so a value may be missing; fill it in, or give "
                        "--empty-rows=nan or --empty-rows=skip",
                        line);
    return checkDecimalMark() && checkDecimalCommas() && settleNumericHeader() &&
           (fitRows(height) || suspectCommas(width));
  }

private:
  bool isComment() const {
    std::string_view first = rows.cells.empty() ? "" : rows.cells[0].written;
    return first == "#" || first.starts_with("# ");
  }

  size_t countCells(bool (*test)(std::string_view)) const {
    size_t count = 0;
    for (const Cell &cell : rows.cells)
      count += test(cell.text) ? 1 : 0;
    return count;
  }

  /// Stops at the first row of data. One that has both words and numbers may be corrupt data, so it
  /// is passed over only if a header follows, or the user says that it is one.
  bool passTitles() {
    bool isInDoubt = false;
    bool awaitsHeader = options.header == HeaderRow::Present;
    while (rows.next()) {
      if (isComment())
        continue;
      size_t numbers = countCells(isNumber);
      hasHeader = titleLine > 0 && spansTitle();
      awaitsHeader &= !hasHeader;
      if (numbers == rows.cells.size() && (!awaitsHeader || lacksFirstTitle()))
        return !isInDoubt && checkHeader();
      bool followsHeader = hasHeader && rows.line == titleLine + 1;
      titleLine = rows.line;
      titleIndent = rows.indent;
      titleEnd = rows.indent + rows.cells.size();
      // Right below a header, a row such as "about 12" is not a second header.
      bool mayBeData = numbers > 0 || countCells(isSpoiltNumber) == rows.cells.size() ||
                       (followsHeader && countCells(endsInNumber) == rows.cells.size());
      if (awaitsHeader || !mayBeData)
        isInDoubt = false;
      else if (!std::exchange(isInDoubt, true))
        blameFirstWord();
      awaitsHeader &= numbers < rows.cells.size();
    }
    if (rows.isOutOfMemory)
      return error.outOfMemory();
    return !isInDoubt && error.fail("it has no row of numbers");
  }

  /// A space separates the words of a title too.
  bool spansTitle() const {
    size_t end = rows.indent + rows.cells.size();
    return titleIndent == rows.indent &&
           (titleEnd == end || (rows.separator == ' ' && titleEnd > end));
  }

  bool lacksFirstTitle() const {
    return titleIndent == rows.indent + 1 && titleEnd == rows.indent + rows.cells.size();
  }

  bool refuseIndex() {
    return error.fail("its first column has no title, so it may be an index; remove it, as "
                      "pandas does with index=False");
  }

  /// Compares the columns that the last title spans with those of the first numbers.
  bool checkHeader() {
    size_t numbersEnd = rows.indent + rows.cells.size();
    if (lacksFirstTitle())
      return refuseIndex();
    if (titleIndent == rows.indent && titleEnd > titleIndent + 1 && titleEnd + 1 == numbersEnd &&
        rows.separator != ' ')
      return error.fail(
          "line %zu has one title too few, so the first column may be an index; remove "
          "it, or give each column a title",
          titleLine);
    if (titleIndent == rows.indent && titleEnd > numbersEnd && rows.separator != ' ')
      return error.fail("line %zu has no value in column %zu, which has a title above it",
                        rows.line, numbersEnd + 1);
    return true;
  }

  Text<256> spellHeaderOption(const char *answer) const {
    Text<256> option;
    bool needsName = request.inputs.size() > 1;
    option.assign("--header=%s%s%s", needsName ? request.input.name : "", needsName ? "=" : "",
                  answer);
    return option;
  }

  void blameFirstWord() {
    size_t column = 0;
    while (isNumber(rows.cells[column].text))
      ++column;
    readCell(column);
    if (!hasHeader)
      error.append("; if that line is a header, give %s", spellHeaderOption("yes").data());
  }

  bool fillEmptyRows(size_t count) {
    for (; options.emptyRows == EmptyRows::NotANumber && count > 0; --count, ++height)
      for (size_t column = 0; column < width; ++column)
        if (!appendNumber("nan", '.', tensor, error))
          return failedAt(error, "an empty row at or before line %zu", rows.line);
    return true;
  }

  bool readRow() {
    // Nothing comes before a header.
    hasHeader |= height > 0 && rows.line == firstLine;
    if (!numericHeader.addRow(rows.cells))
      return error.outOfMemory();
    for (size_t column = 0; column < rows.cells.size(); ++column)
      if (!readCell(column) || !noteDecimalMark(rows.cells[column].text))
        return false;
    ++height;
    std::string_view last = rows.cells.end()[-1].text;
    hasLeadingZero |= last.size() > 1 && last.starts_with('0');
    if (rows.indent == indent && rows.cells.size() == width)
      return true;
    if (height == 2 && !hasHeader && numericHeader.isLikely() && rows.indent + 1 == indent &&
        rows.cells.size() == width + 1)
      return refuseIndex();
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
    if (!contains(cell, mark))
      return true;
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

  bool checkDecimalMark() {
    char usualMark = rows.separator == ';' ? ',' : '.';
    if (!firstMarked.empty() && !isMarkCertain && decimalMarkOf(firstMarked) != usualMark)
      return error.fail("the mark in %s on line %zu may be decimal or separate thousands; write "
                        "decimals with '%c', and thousands with none",
                        excerpt(firstMarked).data(), firstMarkedLine, usualMark);
    return true;
  }

  /// One column with decimal commas looks like two of integers. A single title, a leading zero
  /// or an input of one column suggests the former.
  bool checkDecimalCommas() {
    Shape shape = shapeOf(request.input);
    bool hasOneTitle = titleLine > 0 && titleEnd == titleIndent + 1;
    bool takesOneColumn = height == 1 && shape.size() > 1 && shape.back() == 1;
    bool suggestsOneColumn = hasOneTitle || hasLeadingZero || takesOneColumn;
    if (rows.isSeparatorStated || !mayHaveDecimalCommas(width) || !suggestsOneColumn)
      return true;
    return error.fail("its commas may be decimal or separate two columns; add the first line sep=; "
                      "for decimals, or sep=, for columns");
  }

  bool fitRows(int64_t count) {
    const int64_t found[] = {count, static_cast<int64_t>(width)};
    return fitShape(found, request.input, FlatList::IsOneItem, tensor, error);
  }

  /// An input with a fixed number of rows settles it. Otherwise the user must.
  bool settleNumericHeader() {
    if (options.header != HeaderRow::Unknown || hasHeader || height < 2 ||
        !numericHeader.isLikely() || !fitRows(height - 1))
      return true;
    if (fitRows(height))
      return error.fail("line %zu may be a header of numbers, or data; say which with %s or %s",
                        firstLine, spellHeaderOption("yes").data(), spellHeaderOption("no").data());
    Array<char> &bytes = tensor.bytes;
    bytes.truncate(std::copy(bytes.begin() + width * componentOf(tensor.type).bytes, bytes.end(),
                             bytes.begin()));
    --height;
    return true;
  }

  bool mayHaveDecimalCommas(size_t columns) const {
    return rows.separator == ',' && columns == 2 && firstMarked.empty();
  }

  /// Returns false.
  bool suspectCommas(size_t columns) {
    if (mayHaveDecimalCommas(columns))
      error.append(". If these are decimal commas, add the first line sep=;");
    return false;
  }

  Rows rows;
  const Request &request;
  TableOptions options;
  OwnedTensor &tensor;
  Error &error;

  /// The last title, and whether it names the columns of the numbers.
  size_t titleLine = 0, titleIndent = 0, titleEnd = 0;
  bool hasHeader = false;
  size_t firstLine = 0, indent = 0, width = 0;
  int64_t height = 0;
  NumericHeader numericHeader;
  /// The first number with a decimal mark, and whether any proves it to be one.
  std::string_view firstMarked;
  size_t firstMarkedLine = 0;
  bool isMarkCertain = false;
  /// In the last column, as in 1,05.
  bool hasLeadingZero = false;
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

bool readCsv(std::string_view bytes, const Request &request, TableOptions options,
             OwnedTensor &tensor, Error &error) {
  Array<char> text;
  return decodeText(bytes, text, error) &&
         CsvReader(viewOf(text), request, options, tensor, error).read();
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
