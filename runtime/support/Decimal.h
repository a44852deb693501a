// A floating-point number's magnitude, exactly, in decimal.

#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace tfaot::runtime {

class Decimal {
public:
  /// The value must be finite.
  explicit Decimal(double value) {
    constexpr uint64_t hiddenBit = uint64_t{1} << 52;
    auto bits = std::bit_cast<uint64_t>(value);
    int biased = static_cast<int>(bits >> 52 & 0x7FF);
    uint64_t whole = bits % hiddenBit + (biased ? hiddenBit : 0);
    // A widened float ends in many zeros, which would only cost time.
    int zeros = whole ? std::countr_zero(whole) : 0;
    for (whole >>= zeros; whole; whole /= 10)
      digits[count++] = whole % 10;
    // Halving is multiplying by 5 and moving the point. An int has room for 11 such steps at once.
    int twos = count > 0 ? std::max(biased, 1) - 1075 + zeros : 0;
    lowest = std::min(twos, 0);
    for (int steps = twos < 0 ? -twos : twos; steps > 0;) {
      int factor = 1;
      for (int taken = 0; taken < 11 && steps > 0; ++taken, --steps)
        factor *= twos < 0 ? 5 : 2;
      multiplyAdd(0, factor, 0);
    }
  }

  /// The powers of ten of the first digit, and of the last that is not 0. Both are 0 for zero.
  int first() const { return count > 0 ? lowest + count - 1 : 0; }
  int last() const {
    int power = count > 0 ? lowest : 0;
    while (power < first() && digitAt(power) == 0)
      ++power;
    return power;
  }
  int digitAt(int power) const {
    return power >= lowest && power < lowest + count ? digits[power - lowest] : 0;
  }

  /// To a multiple of that power of ten, and a tie to the even one.
  void round(int power) {
    int dropped = power - lowest;
    if (dropped <= 0)
      return;
    int next = digitAt(power - 1);
    bool goesUp = next > 5 || (next == 5 && (last() < power - 1 || digitAt(power) % 2 == 1));
    std::fill_n(digits, std::min(dropped, count), 0);
    if (goesUp)
      multiplyAdd(dropped, 1, 1);
    else if (dropped >= count)
      count = 0;
  }

private:
  void multiplyAdd(int from, int factor, int carry) {
    for (int place = from; place < count; ++place) {
      carry += digits[place] * factor;
      digits[place] = carry % 10;
      carry /= 10;
    }
    for (; carry > 0; carry /= 10)
      digits[count++] = carry % 10;
  }

  /// From the last. The smallest numbers have 767.
  uint8_t digits[770];
  int count = 0;
  int lowest = 0;
};

} // namespace tfaot::runtime
