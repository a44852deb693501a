// Parses JSON.
// The parser is our own: cJSON rounds int64 and refuses NaN, and jsmn does not validate.

#pragma once

#include "runtime/os/Array.h"
#include "runtime/support/Text.h"

#include <string_view>

namespace tfaot::runtime {

/// The values lie in one array, each followed by those within it.
struct JsonValue {
  /// A word is what has no quotes: a number, true, false or null, or the NaN that Python writes.
  enum class Kind : uint8_t { Word, String, List, Object };

  bool isNested() const { return kind == Kind::List || kind == Kind::Object; }
  const JsonValue *firstChild() const { return this + 1; }
  /// The next sibling, or the parent's own `next`.
  const JsonValue *next() const { return this + 1 + descendants; }

  Kind kind = Kind::Word;
  size_t line = 0;
  /// Its name, if it is in an object.
  std::string_view key;
  std::string_view text;
  size_t children = 0;
  size_t descendants = 0;
};

class JsonTree {
public:
  bool parse(std::string_view bytes, Error &error);
  const JsonValue &root() const { return values[0]; }

private:
  Array<char> text;
  Array<JsonValue> values;
};

} // namespace tfaot::runtime
