#include "runtime/support/Numbers.h"

#include "runtime/support/Reals.h"

#include <bit>
#include <cinttypes>
#include <cmath>
#include <cstring>

namespace tfaot::runtime {

static double decodeFloat16(uint16_t bits) {
  int exponent = bits >> 10 & 0x1F;
  int fraction = bits & 0x3FF;
  double sign = bits >> 15 ? -1 : 1;
  if (exponent == 0x1F)
    return fraction ? NAN : sign * INFINITY;
  if (exponent == 0)
    return sign * fraction * 0x1p-24;
  return sign * (fraction + 0x400) * 0x1p-25 * (1 << exponent);
}

Text<32> spellReal(double value, int digits) {
  char characters[32] = "";
  Sink sink{characters, sizeof(characters)};
  putReal(sink, value, 'g', digits);
  Text<32> text;
  text.assign("%s", characters);
  return text;
}

double Numbers::operator[](size_t index) const {
  switch (element.kind) {
  case ElementKind::Signed:
    return static_cast<double>(signedAt(index));
  case ElementKind::Bool:
  case ElementKind::Unsigned:
    return static_cast<double>(bitsAt(index));
  case ElementKind::Raw:
    return std::bit_cast<float>(static_cast<uint32_t>(bitsAt(index) << 16));
  case ElementKind::Float:
  case ElementKind::Complex:
    break;
  }
  if (width == sizeof(double))
    return std::bit_cast<double>(bitsAt(index));
  if (width == sizeof(float))
    return std::bit_cast<float>(static_cast<uint32_t>(bitsAt(index)));
  return decodeFloat16(bitsAt(index));
}

Text<32> Numbers::spell(size_t index, bool isExact) const {
  Text<32> text;
  if (element.kind == ElementKind::Bool)
    text.append("%s", bitsAt(index) ? "true" : "false");
  else if (element.kind == ElementKind::Signed)
    text.append("%" PRId64, signedAt(index));
  else if (element.kind == ElementKind::Unsigned)
    text.append("%" PRIu64, bitsAt(index));
  else if (std::isnan((*this)[index]))
    text.append("nan");
  else
    text = spellReal((*this)[index], !isExact ? 6 : width == sizeof(double) ? 17 : 9);
  return text;
}

uint64_t Numbers::bitsAt(size_t index) const {
  uint64_t bits = 0;
  memcpy(&bits, data + index * width, width);
  return bits;
}

int64_t Numbers::signedAt(size_t index) const {
  size_t unusedBits = 64 - 8 * width;
  return static_cast<int64_t>(bitsAt(index) << unusedBits) >> unusedBits;
}

} // namespace tfaot::runtime
