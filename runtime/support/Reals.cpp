#include "runtime/support/Reals.h"

#include "runtime/support/Decimal.h"

#include <cmath>

namespace tfaot::runtime {

/// From the power `first` down to `last`, with a point after that of `units`.
static void putDigits(Sink &sink, const Decimal &number, int first, int units, int last) {
  for (int power = first; power >= last; --power) {
    if (power == units - 1)
      sink.put('.');
    sink.put(static_cast<char>('0' + number.digitAt(power)));
  }
}

void putReal(Sink &sink, double value, char conversion, int precision) {
  sink.put(std::signbit(value) ? "-" : "");
  if (!std::isfinite(value))
    return sink.put(std::isnan(value) ? "nan" : "inf");
  Decimal number(value);
  if (conversion == 'f') {
    number.round(-precision);
    return putDigits(sink, number, std::max(number.first(), 0), 0, -precision);
  }
  int digits = std::max(precision, 1);
  number.round(number.first() - digits + 1);
  int exponent = number.first();
  if (exponent >= -4 && exponent < digits)
    return putDigits(sink, number, std::max(exponent, 0), 0, std::min(number.last(), 0));
  putDigits(sink, number, exponent, exponent, number.last());
  sink.put(exponent < 0 ? "e-" : "e+");
  sink.put(std::abs(exponent) < 10 ? "0" : "");
  sink.putWhole(std::abs(exponent), 10);
}

} // namespace tfaot::runtime
