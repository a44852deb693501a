// The part of printf that the runtime uses. Windows's own lacks some of it, glibc's follows the
// locale of the program that loaded us, and some artifacts have no C library.

#pragma once

#include <cstdarg>
#include <cstddef>

namespace tfaot::runtime {

/// As vsnprintf, for the conversions c, d, u, x, s, f and g; the flags - and 0; a width and a
/// precision; and the lengths l, ll and z.
[[gnu::format(printf, 3, 0)]] size_t formatInto(char *buffer, size_t capacity, const char *format,
                                                va_list arguments);

} // namespace tfaot::runtime
