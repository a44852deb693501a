#include "runtime/main/formats/Strings.h"

#include "runtime/support/Format.h"

#include <algorithm>

namespace tfaot::runtime {

bool contains(std::string_view text, char character) {
  return text.find(character) != std::string_view::npos;
}

bool spells(std::string_view text, std::string_view word) {
  return std::ranges::equal(text, word, {}, toLower);
}

std::string_view trim(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('\t'))
    text.remove_prefix(1);
  while (text.ends_with(' ') || text.ends_with('\t'))
    text.remove_suffix(1);
  return text;
}

Text<64> excerpt(std::string_view text) {
  constexpr size_t maxBytes = 48;
  Text<64> shown;
  for (uint8_t byte : text) {
    bool continuesCharacter = (byte & 0xC0) == 0x80;
    if (shown.size() >= maxBytes && !continuesCharacter) {
      shown.append("...");
      break;
    }
    shown.append("%c", byte < ' ' ? '?' : byte);
  }
  return shown;
}

bool failedAt(Error &error, const char *format, ...) {
  char place[errorCapacity / 2];
  va_list arguments;
  va_start(arguments, format);
  formatInto(place, sizeof(place), format, arguments);
  va_end(arguments);
  Error cause = error;
  return error.fail("%s: %s", place, cause.data());
}

} // namespace tfaot::runtime
