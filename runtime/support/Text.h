// Strings of bounded length, which can be built even when memory has run out.

#pragma once

#include <cstdarg>
#include <cstddef>

namespace tfaot::runtime {

/// Formats at the end of the `length` characters in `buffer`, and returns the new length. What
/// does not fit is cut, and marked with an ellipsis.
[[gnu::format(printf, 4, 0)]] size_t appendFormatted(char *buffer, size_t capacity, size_t length,
                                                     const char *format, va_list arguments);

template <size_t Capacity>
class Text {
public:
  Text() { clear(); }

  const char *data() const { return characters; }
  size_t size() const { return length; }
  bool empty() const { return length == 0; }

  void clear() {
    length = 0;
    characters[0] = '\0';
  }

  [[gnu::format(printf, 2, 3)]] void append(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    length = appendFormatted(characters, Capacity, length, format, arguments);
    va_end(arguments);
  }

  [[gnu::format(printf, 2, 3)]] void assign(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    length = appendFormatted(characters, Capacity, 0, format, arguments);
    va_end(arguments);
  }

protected:
  char characters[Capacity];
  size_t length;
};

/// Has room for a reason from each of a machine's devices.
constexpr size_t errorCapacity = 4096;

/// Why something failed. A function that takes one returns false or null after filling it.
class Error : public Text<errorCapacity> {
public:
  /// Replaces the message, and returns false.
  [[gnu::format(printf, 2, 3), gnu::cold]] bool fail(const char *format, ...);
  bool outOfMemory() { return fail("out of memory"); }
};

} // namespace tfaot::runtime
