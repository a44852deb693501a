#include "runtime/main/formats/Binary.h"

#include "runtime/main/formats/Strings.h"
#include "runtime/support/Scanner.h"

#include <bit>
#include <utility>

namespace tfaot::runtime {
namespace {

/// A tie between two doubles has at most 768 digits. Later ones count only as being 0 or not.
constexpr int maxDigits = 780;
/// Beyond this power of ten, or below its inverse, no type can hold a number.
constexpr int maxPower = 400;

/// A whole number, in base 2^32.
class LongNumber {
public:
  void multiplyAdd(uint32_t factor, uint64_t carry) {
    for (int place = 0; place < count; ++place) {
      carry += uint64_t{limbs[place]} * factor;
      limbs[place] = carry;
      carry >>= 32;
    }
    if (carry)
      limbs[count++] = carry;
  }

  /// Gives the number times that power of ten. It must not be 0.
  void scaleInto(int power, Binary &result) {
    // A 5 takes less than 7/3 bits, and three limbs must be left after dividing.
    int added = std::max(-power, 0) * 7 / 3 / 32 + 4;
    std::copy_backward(limbs, limbs + count, limbs + count + added);
    std::fill_n(limbs, added, 0);
    count += added;
    for (int fives = power < 0 ? -power : power; fives > 0;) {
      uint32_t factor = 1;
      for (; fives > 0 && factor <= UINT32_MAX / 5; --fives)
        factor *= 5;
      if (power > 0)
        multiplyAdd(factor, 0);
      else
        result.isInexact |= divide(factor) != 0;
    }

    int unused = std::countl_zero(limbs[count - 1]);
    uint64_t third = uint64_t{limbs[count - 3]} << unused;
    result.mantissa = (uint64_t{limbs[count - 1]} << 32 | limbs[count - 2]) << unused | third >> 32;
    result.exponent = 32 * (count - 2 - added) - unused + power;
    limbs[count - 3] = third;
    for (int place = 0; place <= count - 3; ++place)
      result.isInexact |= limbs[place] != 0;
  }

private:
  /// Returns the remainder.
  uint32_t divide(uint32_t divisor) {
    uint64_t remainder = 0;
    for (int place = count; place-- > 0;) {
      remainder = remainder << 32 | limbs[place];
      limbs[place] = remainder / divisor;
      remainder %= divisor;
    }
    count -= limbs[count - 1] == 0 ? 1 : 0;
    return remainder;
  }

  /// For the digits, and for what `scaleInto` adds.
  uint32_t limbs[(maxDigits * 10 / 3 + (maxDigits + maxPower) * 7 / 3) / 32 + 8];
  int count = 0;
};

bool takeSign(Scanner &scanner) {
  return !scanner.take("+") && (scanner.take("-") || scanner.take("\u2212"));
}

/// Takes all that follows the digits.
std::optional<int64_t> takeExponent(Scanner &scanner) {
  if (scanner.atEnd())
    return 0;
  if (toLower(scanner.takeCharacter()) != 'e')
    return std::nullopt;
  bool isNegative = takeSign(scanner);
  std::optional<int64_t> power = parseNumber(scanner.rest());
  if (!power)
    return std::nullopt;
  return std::min(*power, INT64_MAX / 2) * (isNegative ? -1 : 1);
}

bool parseMagnitude(Scanner &scanner, char point, Binary &result) {
  LongNumber whole;
  int digits = 0;
  int64_t power = 0;
  bool hasDigit = false;
  bool hasPoint = false;
  while (!scanner.atEnd() && toLower(scanner.rest().front()) != 'e') {
    char character = scanner.takeCharacter();
    if (character == point && !std::exchange(hasPoint, true))
      continue;
    if (!isDigit(character))
      return false;
    hasDigit = true;
    power -= hasPoint ? 1 : 0;
    if (digits == maxDigits) {
      ++power;
      result.isInexact |= character != '0';
    } else if (digits > 0 || character != '0') {
      ++digits;
      whole.multiplyAdd(10, character - '0');
    }
  }
  std::optional<int64_t> exponent = takeExponent(scanner);
  if (exponent && digits > 0)
    whole.scaleInto(std::clamp<int64_t>(power + *exponent, -maxPower - digits, maxPower), result);
  return exponent && hasDigit;
}

} // namespace

Binary toBinary(double value) {
  constexpr uint64_t hiddenBit = uint64_t{1} << 52;
  auto bits = std::bit_cast<uint64_t>(value);
  bool isNegative = bits >> 63;
  int biased = static_cast<int>(bits >> 52 & 0x7FF);
  if (biased == 0x7FF)
    return {bits % hiddenBit ? Binary::Kind::NotANumber : Binary::Kind::Infinite, isNegative};
  Binary result = toBinary(isNegative, bits % hiddenBit + (biased ? hiddenBit : 0));
  result.exponent += std::max(biased, 1) - 1075;
  return result;
}

Binary toBinary(bool isNegative, uint64_t whole) {
  int unused = whole ? std::countl_zero(whole) : 0;
  return {Binary::Kind::Finite, isNegative, whole << unused, -unused};
}

std::optional<Binary> parseBinary(std::string_view text, char point) {
  Binary result;
  bool isWord = !text.empty() && isLetter(text.back());
  if (bool isTrue = isWord && spells(text, "true"); isTrue || (isWord && spells(text, "false"))) {
    result = toBinary(isTrue);
    result.kind = Binary::Kind::Boolean;
    return result;
  }
  Scanner scanner(text);
  result.isNegative = takeSign(scanner);
  if (isWord && (spells(scanner.rest(), "inf") || spells(scanner.rest(), "infinity")))
    result.kind = Binary::Kind::Infinite;
  else if (isWord && spells(scanner.rest(), "nan"))
    result.kind = Binary::Kind::NotANumber;
  else if (!parseMagnitude(scanner, point, result))
    return std::nullopt;
  return result;
}

} // namespace tfaot::runtime
