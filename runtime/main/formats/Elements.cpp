#include "runtime/main/formats/Elements.h"

#include "runtime/main/formats/Binary.h"
#include "runtime/main/formats/Bytes.h"
#include "runtime/main/formats/Strings.h"
#include "runtime/support/Numbers.h"

#include <bit>
#include <cmath>
#include <cstring>

namespace tfaot::runtime {
namespace {

std::optional<uint64_t> encodeInteger(const Binary &number, const ElementInfo &element) {
  bool isBool = element.kind == ElementKind::Bool;
  if (number.kind != Binary::Kind::Finite && (number.kind != Binary::Kind::Boolean || !isBool))
    return std::nullopt;
  if (number.mantissa == 0)
    return 0;
  if (number.isInexact || number.exponent > 0 ||
      std::countr_zero(number.mantissa) < -number.exponent)
    return std::nullopt;
  uint64_t magnitude = number.mantissa >> -number.exponent;
  uint64_t maxMagnitude = isBool ? 1 : UINT64_MAX >> (64 - 8 * element.bytes);
  if (element.kind == ElementKind::Signed)
    maxMagnitude = maxMagnitude / 2 + (number.isNegative ? 1 : 0);
  else if (number.isNegative)
    maxMagnitude = 0;
  if (magnitude > maxMagnitude)
    return std::nullopt;
  return number.isNegative ? -magnitude : magnitude;
}

/// Drops that many bits of the mantissa, and takes a tie to the even side.
uint64_t roundMantissa(const Binary &number, int dropped) {
  if (dropped > 64)
    return 0;
  constexpr uint64_t half = uint64_t{1} << 63;
  uint64_t kept = number.mantissa >> (dropped - 1) >> 1;
  uint64_t lost = number.mantissa << (64 - dropped);
  return kept + (lost > half || (lost == half && (number.isInexact || kept % 2 == 1)) ? 1 : 0);
}

/// Leaves the sign out.
std::optional<uint64_t> encodeMagnitude(const Binary &number, const ElementInfo &element) {
  int exponentBits = element.type == TFAOT_FLOAT64 ? 11 : element.type == TFAOT_FLOAT16 ? 5 : 8;
  int fractionBits = 8 * static_cast<int>(element.bytes) - 1 - exponentBits;
  int maxBiased = (1 << exponentBits) - 1;
  uint64_t infinity = static_cast<uint64_t>(maxBiased) << fractionBits;
  switch (number.kind) {
  case Binary::Kind::Boolean:
    return std::nullopt;
  case Binary::Kind::Infinite:
    return infinity;
  case Binary::Kind::NotANumber:
    return infinity | uint64_t{1} << (fractionBits - 1);
  case Binary::Kind::Finite:
    break;
  }
  if (number.mantissa == 0)
    return 0;
  int biased = number.exponent + 63 + maxBiased / 2;
  // The hidden bit adds the 1 to the exponent that is left out here.
  uint64_t bits = (static_cast<uint64_t>(std::clamp(biased, 1, maxBiased) - 1) << fractionBits) +
                  roundMantissa(number, 63 - fractionBits + std::max(1 - biased, 0));
  return bits < infinity ? std::optional(bits) : std::nullopt;
}

std::optional<uint64_t> encodeNumber(const Binary &number, const ElementInfo &element) {
  if (!isFloating(element.type))
    return encodeInteger(number, element);
  std::optional<uint64_t> bits = encodeMagnitude(number, element);
  if (bits && number.isNegative)
    *bits |= uint64_t{1} << (8 * element.bytes - 1);
  return bits;
}

bool roundsToZero(const Binary &number, const ElementInfo &element) {
  return isFloating(element.type) && number.mantissa != 0 && encodeMagnitude(number, element) == 0;
}

/// `spell` gives the number for a message.
template <typename Spell>
bool appendBinary(const Binary &number, Spell spell, OwnedTensor &tensor, Error &error) {
  const ElementInfo &element = componentOf(tensor.type);
  std::optional<uint64_t> bits = encodeNumber(number, element);
  if (!bits || roundsToZero(number, element))
    return error.fail("%s cannot hold %s%s", element.name, spell().data(),
                      bits ? ", which would become 0" : "");
  return appendBytes(tensor.bytes, {reinterpret_cast<const char *>(&*bits), element.bytes}) ||
         error.outOfMemory();
}

bool isInteger(tfaot_type type) {
  ElementKind kind = elementInfo(type).kind;
  return kind == ElementKind::Signed || kind == ElementKind::Unsigned;
}

bool isConvertible(tfaot_type from, tfaot_type to) {
  if (elementInfo(from).kind == ElementKind::Complex ||
      elementInfo(to).kind == ElementKind::Complex)
    return elementInfo(from).kind == elementInfo(to).kind;
  return from == TFAOT_FLOAT64 || from == TFAOT_INT64 || (isInteger(from) && isInteger(to)) ||
         (isFloating(from) && isFloating(to));
}

/// A double has too few bits for some integers.
Binary binaryAt(const Numbers &numbers, tfaot_type type, size_t index) {
  if (type != TFAOT_INT64 && type != TFAOT_UINT64)
    return toBinary(numbers[index]);
  uint64_t bits = numbers.bitsAt(index);
  bool isNegative = type == TFAOT_INT64 && bits >> 63;
  return toBinary(isNegative, isNegative ? -bits : bits);
}

} // namespace

const ElementInfo &componentOf(tfaot_type type) {
  return elementInfo(type == TFAOT_COMPLEX64    ? TFAOT_FLOAT32
                     : type == TFAOT_COMPLEX128 ? TFAOT_FLOAT64
                                                : type);
}

bool isFloating(tfaot_type type) {
  return type == TFAOT_BFLOAT16 || elementInfo(type).kind == ElementKind::Float;
}

double nearestWhole(double value) {
  // A double of this size has no fraction.
  constexpr double coarse = 0x1.8p52;
  return value + coarse - coarse;
}

bool storeNumber(double value, OwnedTensor &tensor, size_t index) {
  // Pictures and sounds have millions of these.
  if (tensor.type == TFAOT_FLOAT32 && __builtin_fabs(value) <= __FLT_MAX__) {
    reinterpret_cast<float *>(tensor.bytes.data())[index] = static_cast<float>(value);
    return true;
  }
  const ElementInfo &element = componentOf(tensor.type);
  std::optional<uint64_t> bits = encodeNumber(toBinary(value), element);
  if (bits)
    memcpy(&tensor.bytes[index * element.bytes], &*bits, element.bytes);
  return bits.has_value();
}

bool appendNumber(std::string_view text, char point, OwnedTensor &tensor, Error &error) {
  std::optional<Binary> number = parseBinary(text, point);
  if (!number)
    return text.empty() ? error.fail("a value is missing")
                        : error.fail("'%s' is not a number", excerpt(text).data());
  return appendBinary(*number, [&] { return excerpt(text); }, tensor, error);
}

bool convertElements(OwnedTensor &tensor, tfaot_type type, Error &error) {
  if (tensor.type == type || !isConvertible(tensor.type, type))
    return true;
  Numbers numbers(tensor.view());
  OwnedTensor converted{type};
  if (!converted.bytes.reserve(numbers.size() * componentOf(type).bytes))
    return error.outOfMemory();
  for (size_t index = 0; index < numbers.size(); ++index) {
    auto spell = [&] { return spellToReadBack(tensor.view(), index); };
    if (!appendBinary(binaryAt(numbers, tensor.type, index), spell, converted, error))
      return failedAt(error, "number %zu of its %s array", index, elementInfo(tensor.type).name);
  }
  tensor.type = type;
  tensor.bytes = std::move(converted.bytes);
  return true;
}

std::optional<double> parseFinite(std::string_view text, char point) {
  std::optional<Binary> number = parseBinary(text, point);
  if (!number || number->kind != Binary::Kind::Finite)
    return std::nullopt;
  std::optional<uint64_t> bits = encodeNumber(*number, elementInfo(TFAOT_FLOAT64));
  return bits ? std::optional(std::bit_cast<double>(*bits)) : std::nullopt;
}

Text<32> spellToReadBack(const tfaot_tensor &tensor, size_t index) {
  Numbers numbers(tensor);
  const ElementInfo &element = componentOf(tensor.type);
  if (!isFloating(element.type) || !std::isfinite(numbers[index]))
    return numbers.spell(index, true);
  // A number that needs fewer digits than these comes out with zeros, which are dropped.
  for (int digits = element.type == TFAOT_FLOAT64 ? 15 : 6;; ++digits) {
    Text<32> text = spellReal(numbers[index], digits);
    if (digits == 17 || encodeNumber(*parseBinary(text.data()), element) == numbers.bitsAt(index))
      return text;
  }
}

} // namespace tfaot::runtime
