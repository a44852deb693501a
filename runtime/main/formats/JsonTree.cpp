#include "runtime/main/formats/JsonTree.h"

#include "runtime/main/formats/Strings.h"
#include "runtime/main/formats/Unicode.h"

namespace tfaot::runtime {
namespace {

/// Bounds the stack. NumPy's arrays have no more dimensions.
constexpr int maxJsonDepth = 64;

class JsonParser {
public:
  /// The text ends with its only NUL. Strings are unescaped where they are.
  JsonParser(char *text, Array<JsonValue> &values, Error &error)
      : cursor(text), values(values), error(error) {}

  bool parse() {
    return (parseValue({}, 0) && (take('\0') || expected("the end of the file"))) ||
           failedAt(error, "line %zu", line);
  }

private:
  bool take(char character) {
    for (; *cursor == ' ' || *cursor == '\t' || *cursor == '\n'; ++cursor)
      line += *cursor == '\n' ? 1 : 0;
    if (*cursor != character)
      return false;
    ++cursor;
    return true;
  }

  bool expected(const char *what) {
    std::string_view rest = cursor;
    if (rest.empty())
      return error.fail("expected %s, but the JSON ends", what);
    return error.fail("expected %s, but found '%s'%s", what,
                      excerpt({cursor, std::min(rest.find('\n'), rest.size())}).data(),
                      *cursor == '/' ? "; JSON has no comments" : "");
  }

  bool parseValue(std::string_view key, int depth) {
    using enum JsonValue::Kind;
    JsonValue value{take('[') ? List : take('{') ? Object : take('"') ? String : Word, line, key};
    if (!value.isNested() &&
        !(value.kind == String ? parseString(value.text) : parseWord(value.text)))
      return false;
    if (!values.push(value))
      return error.outOfMemory();
    return !value.isNested() || parseChildren(values.size() - 1, depth + 1);
  }

  bool parseChildren(size_t parent, int depth) {
    if (depth > maxJsonDepth)
      return error.fail("values are nested more than %d deep", maxJsonDepth);
    bool isObject = values[parent].kind == JsonValue::Kind::Object;
    char closing = isObject ? '}' : ']';
    while (!take(closing)) {
      if (values[parent].children++ > 0 && !take(','))
        return expected(isObject ? "',' or '}'" : "',' or ']'");
      if (take(closing))
        return error.fail("JSON allows no comma before '%c'", closing);
      std::string_view key;
      if ((isObject && !parseKey(key)) || !parseValue(key, depth))
        return false;
    }
    values[parent].descendants = values.size() - parent - 1;
    return true;
  }

  bool parseKey(std::string_view &key) {
    if (!take('"'))
      return expected("a name in double quotes");
    return parseString(key) && (take(':') || expected("':'"));
  }

  bool parseWord(std::string_view &word) {
    char *start = cursor;
    while (isDigit(*cursor) || isLetter(*cursor) || contains("+-.", *cursor))
      ++cursor;
    word = {start, cursor};
    return !word.empty() || expected("a value");
  }

  bool parseString(std::string_view &string) {
    char *start = cursor;
    char *end = start;
    while (*cursor != '"') {
      if (*cursor == '\0' || *cursor == '\n')
        return error.fail("a string has no closing quote");
      if (*cursor != '\\')
        *end++ = *cursor++;
      else if (uint32_t code = takeEscape())
        end = putUtf8(end, code);
      else
        return error.fail("a string has an escape that stands for no character");
    }
    ++cursor;
    string = {start, end};
    return true;
  }

  /// These two return 0 if there is no valid one.
  uint32_t takeEscape() {
    constexpr std::string_view letters = "\"\\/bfnrt";
    if (size_t found = letters.find(cursor[1]); found != std::string_view::npos) {
      cursor += 2;
      return static_cast<uint8_t>("\"\\/\b\f\n\r\t"[found]);
    }
    uint32_t code = takeCodeUnit();
    return isSurrogate(code) ? joinSurrogates(code, takeCodeUnit()) : code;
  }

  uint32_t takeCodeUnit() {
    if (cursor[0] != '\\' || cursor[1] != 'u')
      return 0;
    cursor += 2;
    uint32_t unit = 0;
    for (int count = 0; count < 4; ++count, ++cursor) {
      size_t digit = std::string_view("0123456789abcdef").find(toLower(*cursor));
      if (digit == std::string_view::npos)
        return 0;
      unit = unit * 16 + digit;
    }
    return unit;
  }

  char *cursor;
  size_t line = 1;
  Array<JsonValue> &values;
  Error &error;
};

} // namespace

bool JsonTree::parse(std::string_view bytes, Error &error) {
  return decodeText(bytes, text, error) && (text.push('\0') || error.outOfMemory()) &&
         JsonParser(text.data(), values, error).parse();
}

} // namespace tfaot::runtime
