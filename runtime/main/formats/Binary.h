// Numbers on their way into a tensor, precise enough to be rounded only once.
// The parser is our own: strtod needs a full C library and a locale, and rounds a half twice.

#pragma once

#include "runtime/support/Tensors.h"

#include <string_view>

namespace tfaot::runtime {

struct Binary {
  enum class Kind : uint8_t { Finite, Infinite, NotANumber, Boolean };

  Kind kind = Kind::Finite;
  bool isNegative = false;
  /// The magnitude is mantissa * 2^exponent. The mantissa is 0 or has its top bit set.
  uint64_t mantissa = 0;
  int exponent = 0;
  /// Whether the magnitude is a little more than that.
  bool isInexact = false;
};

Binary toBinary(double value);
Binary toBinary(bool isNegative, uint64_t whole);
/// Takes a decimal number with `point` as its mark, or nan, inf, infinity, true or false.
std::optional<Binary> parseBinary(std::string_view text, char point = '.');

} // namespace tfaot::runtime
