// The part of printf that the runtime uses. Windows's own lacks some of it, glibc's follows the
// locale of the program that loaded us, and some artifacts have no C library.

#pragma once

#include <cstdarg>
#include <cstddef>
#include <cstdint>

namespace tfaot::runtime {

/// Counts all that it is given, and keeps what fits before a NUL.
struct Sink {
  void put(char character);
  void put(const char *text, size_t maxLength = SIZE_MAX);
  void putWhole(uint64_t value, unsigned base);

  char *buffer = nullptr;
  size_t capacity = 0;
  size_t length = 0;
};

/// Does the conversion f or g. A library prints no float, and so does without the code for it.
using RealWriter = void (*)(Sink &sink, double value, char conversion, int precision);

/// As vsnprintf, for the conversions c, d, u, x and s, and with a `RealWriter` f and g; the flags -
/// and 0; a width and a precision; and the lengths l, ll and z.
[[gnu::format(printf, 3, 0)]] size_t formatInto(char *buffer, size_t capacity, const char *format,
                                                va_list arguments, RealWriter putReal = nullptr);

} // namespace tfaot::runtime
