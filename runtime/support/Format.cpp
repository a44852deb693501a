#include "runtime/support/Format.h"

#include <algorithm>
#include <cstdlib>

namespace tfaot::runtime {

void Sink::put(char character) {
  if (length + 1 < capacity)
    buffer[length] = character;
  ++length;
}

void Sink::put(const char *text, size_t maxLength) {
  for (; maxLength > 0 && *text; --maxLength)
    put(*text++);
}

void Sink::putWhole(uint64_t value, unsigned base) {
  if (value >= base)
    putWhole(value / base, base);
  put("0123456789abcdef"[value % base]);
}

namespace {

/// One % of a format, with its argument.
class Conversion {
public:
  /// Passes both.
  Conversion(const char *&format, va_list &arguments, RealWriter putReal) : putReal(putReal) {
    for (; *format == '-' || *format == '0'; ++format)
      (*format == '-' ? padsAfter : padsWithZeros) = true;
    width = takeCount(format, arguments);
    padsAfter |= width < 0;
    width = std::abs(width);
    if (*format == '.')
      precision = takeCount(++format, arguments);
    size_t bytes = sizeof(int);
    for (; *format == 'l' || *format == 'z'; ++format)
      bytes = *format == 'z' ? sizeof(size_t) : format[-1] == 'l' ? sizeof(int64_t) : sizeof(long);
    kind = *format++;
    takeArgument(arguments, bytes);
  }

  void putPadded(Sink &sink) const {
    Sink measure;
    if (width > 0)
      put(measure);
    auto pad = [&](char filler) {
      for (size_t column = measure.length; column < static_cast<size_t>(width); ++column)
        sink.put(filler);
    };
    if (!padsAfter)
      pad(padsWithZeros ? '0' : ' ');
    put(sink);
    if (padsAfter)
      pad(' ');
  }

private:
  static int takeCount(const char *&format, va_list &arguments) {
    if (*format == '*') {
      ++format;
      return va_arg(arguments, int);
    }
    int count = 0;
    while (*format >= '0' && *format <= '9')
      count = count * 10 + (*format++ - '0');
    return count;
  }

  void takeArgument(va_list &arguments, size_t bytes) {
    if (kind == 's')
      text = va_arg(arguments, const char *);
    else if (kind == 'f' || kind == 'g')
      real = va_arg(arguments, double);
    else if (bytes == sizeof(int64_t))
      whole = va_arg(arguments, uint64_t);
    else if (kind != '%')
      whole = kind == 'd' ? int64_t{va_arg(arguments, int)} : va_arg(arguments, unsigned);
  }

  void put(Sink &sink) const {
    if (kind == 's')
      return sink.put(text, precision < 0 ? SIZE_MAX : precision);
    if (kind == 'c' || kind == '%')
      return sink.put(kind == 'c' ? static_cast<char>(whole) : '%');
    if (kind == 'f' || kind == 'g')
      return putReal ? putReal(sink, real, kind, precision < 0 ? 6 : precision) : sink.put('?');
    bool isNegative = kind == 'd' && static_cast<int64_t>(whole) < 0;
    sink.put(isNegative ? "-" : "");
    sink.putWhole(isNegative ? -whole : whole, kind == 'x' ? 16 : 10);
  }

  RealWriter putReal;
  char kind;
  bool padsAfter = false, padsWithZeros = false;
  int width, precision = -1;
  const char *text = nullptr;
  uint64_t whole = 0;
  double real = 0;
};

} // namespace

size_t formatInto(char *buffer, size_t capacity, const char *format, va_list arguments,
                  RealWriter putReal) {
  Sink sink{buffer, capacity};
  va_list left;
  va_copy(left, arguments);
  while (*format) {
    if (char character = *format++; character == '%')
      Conversion(format, left, putReal).putPadded(sink);
    else
      sink.put(character);
  }
  va_end(left);
  if (capacity > 0)
    buffer[std::min(sink.length, capacity - 1)] = '\0';
  return sink.length;
}

} // namespace tfaot::runtime
