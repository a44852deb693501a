#include "runtime/main/formats/Labels.h"

#include "runtime/main/formats/Bytes.h"
#include "runtime/main/formats/JsonTree.h"
#include "runtime/main/formats/Rows.h"
#include "runtime/main/formats/Strings.h"
#include "runtime/main/formats/Unicode.h"
#include "runtime/support/Scanner.h"

#include <cinttypes>

namespace tfaot::runtime {
namespace {

/// Whether it is made of words such as those of "Class name" and "display_name".
bool isLabelTitle(std::string_view cell) {
  Text<32> letters;
  for (char character : cell)
    if (!contains(" _-:#", character))
      letters.append("%c", toLower(character));
  Scanner scanner(letters.data());
  for (const char *word : {"display", "classes", "class", "category", "categories", "labels",
                           "label", "names", "name"})
    scanner.take(word);
  return scanner.atEnd() && !letters.empty();
}

/// A column of floats writes 7 as 7.0.
std::optional<int64_t> parseClassNumber(std::string_view cell) {
  Scanner scanner(cell);
  std::optional<int64_t> number = scanner.takeNumber();
  if (scanner.take(".") || scanner.take(","))
    return parseNumber(scanner.rest()) == 0 ? number : std::nullopt;
  return scanner.atEnd() ? number : std::nullopt;
}

struct LabelEntry {
  Cell label;
  /// The class that the file gives it, if any.
  std::optional<int64_t> number;
  size_t line;
  /// The label to use if the other rows show that this row's number is not a class index.
  Cell unnumbered = label;
};

class LabelReader {
public:
  LabelReader(size_t classes, Labels &labels, Error &error)
      : classes(classes), labels(labels), error(error) {}

  bool readTable(std::string_view text, std::string_view separators) {
    size_t count = 0;
    for (Rows rows(text, separators); rows.next();)
      ++count;
    if (count < classes)
      return wrongCount(count);
    Rows rows(text, separators);
    // Surplus rows must prove to be titles, by their words or by lacking the others' numbers.
    bool hasNumberedTitle = false;
    for (size_t surplus = count - classes; surplus > 0 && rows.next(); --surplus) {
      column = findLabelColumn(rows);
      headerWidth = rows.cells.size();
      hasNumberedTitle = entryOf(rows).number.has_value();
    }
    while (rows.next()) {
      if (count == classes && entries.empty() && findLabelColumn(rows) && !entryOf(rows).number)
        return error.fail("line %zu looks like a header, which leaves %zu labels for %zu classes; "
                          "if it is a label, put the header 'label' above it",
                          rows.line, count - 1, classes);
      if (column >= rows.cells.size())
        return error.fail("line %zu has no label", rows.line);
      if (!entries.push(entryOf(rows)))
        return error.outOfMemory();
    }
    if (entries.size() != classes)
      return error.outOfMemory();
    if (count > classes && (hasNumberedTitle || !(column || isNumbered())))
      return wrongCount(count);
    return store();
  }

  bool readTree(const JsonValue &root) {
    if (root.children == 1 && root.firstChild()->children == classes)
      return readTree(*root.firstChild());
    if (root.children != classes)
      return wrongCount(root.children);
    for (const JsonValue *item = root.firstChild(); item != root.next(); item = item->next()) {
      // Keras lists an identifier, and then the name.
      const JsonValue &last = item->kind == JsonValue::Kind::List ? item->next()[-1] : *item;
      LabelEntry entry{{last.text, last.text}, parseNumber(item->key), item->line};
      bool isWord = last.kind == JsonValue::Kind::Word;
      if (last.isNested() || (isWord && !parseNumber(last.text)))
        return error.fail("line %zu: expected a label in quotes", item->line);
      if (root.kind == JsonValue::Kind::Object && isWord)
        entry = {{item->key, item->key}, parseNumber(last.text), item->line};
      if (root.kind == JsonValue::Kind::Object && !entry.number)
        return lacksNumber(entry);
      if (!entries.push(entry))
        return error.outOfMemory();
    }
    return store();
  }

private:
  bool wrongCount(size_t count) {
    return error.fail("it has %zu labels, but there are %zu classes%s", count, classes,
                      count > classes ? "; remove any title, header or other extra line" : "");
  }

  bool lacksNumber(const LabelEntry &entry) {
    return error.fail("line %zu: '%s' has no class number", entry.line,
                      excerpt(entry.label.text).data());
  }

  /// The last, since a title such as "class" may be that of the numbers.
  static std::optional<size_t> findLabelColumn(const Rows &rows) {
    for (size_t index = rows.cells.size(); index-- > 0;)
      if (isLabelTitle(rows.cells[index].text))
        return index;
    return std::nullopt;
  }

  LabelEntry entryOf(const Rows &rows) const {
    size_t first = 0;
    size_t last = rows.cells.size() - 1;
    std::optional<int64_t> number;
    if (first < last && parseClassNumber(rows.cells[first].text))
      number = parseClassNumber(rows.cells[first++].text);
    else if (first < last && parseClassNumber(rows.cells[last].text))
      number = parseClassNumber(rows.cells[last--].text);
    return {labelAmong(rows.cells, first, last), number, rows.line,
            labelAmong(rows.cells, 0, rows.cells.size() - 1)};
  }

  Cell labelAmong(const Array<Cell> &cells, size_t first, size_t last) const {
    if (column >= first && column <= last) {
      first = *column;
      last = first + 1 < headerWidth ? first : last;
    }
    // Separators that no header accounts for are the label's own.
    std::string_view all(cells[first].written.begin(), cells[last].written.end());
    return first == last ? cells[first] : Cell{all, all};
  }

  bool isNumbered() const {
    size_t numbered = 0;
    for (const LabelEntry &entry : entries)
      numbered += entry.number ? 1 : 0;
    return 2 * numbered > entries.size();
  }

  bool store() {
    constexpr size_t unnamed = SIZE_MAX;
    if (!labels.starts.resize(classes))
      return error.outOfMemory();
    std::ranges::fill(labels.starts, unnamed);
    bool goesByNumber = isNumbered();
    int64_t lowest = 1;
    for (const LabelEntry &entry : entries)
      lowest = std::min(lowest, entry.number.value_or(1));
    for (size_t place = 0; place < classes; ++place) {
      const LabelEntry &entry = entries[place];
      if (goesByNumber && !entry.number)
        return lacksNumber(entry);
      uint64_t index = goesByNumber ? *entry.number - lowest : place;
      if (index >= classes || labels.starts[index] != unnamed)
        return error.fail("line %zu: the number %" PRId64 " is repeated, or beyond the %zu classes",
                          entry.line, *entry.number, classes);
      labels.starts[index] = labels.characters.size();
      if (!storeText(goesByNumber ? entry.label : entry.unnumbered, entry.line))
        return false;
    }
    return true;
  }

  bool storeText(const Cell &label, size_t line) {
    Array<char> &characters = labels.characters;
    size_t start = characters.size();
    for (Scanner text(label.text); !text.atEnd();) {
      bool isDoubled = label.isQuoted() && text.take("\"\"");
      if (!characters.push(isDoubled ? '"' : text.takeCharacter()))
        return error.outOfMemory();
    }
    if (!characters.push('\0'))
      return error.outOfMemory();
    for (const char *next = &characters[start]; *next; next += sequenceLength(next))
      if (sequenceLength(next) == 0)
        return error.fail("line %zu is not in UTF-8; save the file with that encoding", line);
    return true;
  }

  size_t classes;
  Labels &labels;
  Error &error;
  Array<LabelEntry> entries;
  /// The one that a header calls the labels.
  std::optional<size_t> column;
  size_t headerWidth = 0;
};

} // namespace

bool readLabels(std::string_view bytes, FileFormat format, size_t classes, Labels &labels,
                Error &error) {
  LabelReader reader(classes, labels, error);
  if (format == FileFormat::Json) {
    JsonTree tree;
    return tree.parse(bytes, error) && reader.readTree(tree.root());
  }
  // In a plain list, a comma is part of its label.
  bool isTable = format == FileFormat::Csv || format == FileFormat::Tsv;
  Array<char> text;
  return decodeText(bytes, text, error) && reader.readTable(viewOf(text), isTable ? "\t;," : "\t");
}

} // namespace tfaot::runtime
