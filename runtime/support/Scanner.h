// Reads text from left to right.

#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tfaot::runtime {

class Scanner {
public:
  explicit Scanner(std::string_view text) : text(text) {}

  bool atEnd() const { return text.empty(); }
  std::string_view rest() const { return text; }

  /// Passes `prefix` if it comes next.
  bool take(std::string_view prefix) {
    if (!text.starts_with(prefix))
      return false;
    text.remove_prefix(prefix.size());
    return true;
  }

  /// Returns NUL at the end.
  char takeCharacter() {
    if (atEnd())
      return '\0';
    char character = text.front();
    text.remove_prefix(1);
    return character;
  }

  /// Returns all before the next `separator`, or before the end, and passes both.
  std::string_view takeField(char separator) {
    std::string_view field(text.begin(), std::ranges::find(text, separator));
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    return field;
  }

  /// Takes decimal digits. Returns nothing if there are none, or too many.
  std::optional<int64_t> takeNumber() {
    if (!atDigit())
      return std::nullopt;
    int64_t value = 0;
    for (; atDigit(); text.remove_prefix(1))
      if (__builtin_mul_overflow(value, 10, &value) ||
          __builtin_add_overflow(value, text.front() - '0', &value))
        return std::nullopt;
    return value;
  }

  void skipSpaces() {
    while (take(" ") || take("\t") || take("\n") || take("\r")) {
    }
  }

private:
  bool atDigit() const { return !atEnd() && text.front() >= '0' && text.front() <= '9'; }

  std::string_view text;
};

/// Returns nothing unless all of `text` is a number without a sign.
inline std::optional<int64_t> parseNumber(std::string_view text) {
  Scanner scanner(text);
  std::optional<int64_t> value = scanner.takeNumber();
  return scanner.atEnd() ? value : std::nullopt;
}

} // namespace tfaot::runtime
