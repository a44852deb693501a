// What the readers of text share.

#pragma once

#include "runtime/support/Text.h"

#include <string_view>

namespace tfaot::runtime {

inline bool isDigit(char character) { return character >= '0' && character <= '9'; }
inline bool isLetter(char character) {
  return (character | ' ') >= 'a' && (character | ' ') <= 'z';
}
inline char toLower(char character) { return isLetter(character) ? character | ' ' : character; }

bool contains(std::string_view text, char character);
/// `word` is in lower case, and `text` in any.
bool spells(std::string_view text, std::string_view word);
/// Without the spaces and tabs around it.
std::string_view trim(std::string_view text);

/// A piece of a file, made short and printable for a message.
Text<64> excerpt(std::string_view text);
/// Puts the place of a failure before its message, and returns false.
[[gnu::format(printf, 2, 3)]] bool failedAt(Error &error, const char *format, ...);

} // namespace tfaot::runtime
