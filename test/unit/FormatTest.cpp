#include "runtime/support/Reals.h"

#include <bit>
#include <cinttypes>
#include <cmath>
#include <gtest/gtest.h>
#include <random>

namespace tfaot::runtime {
namespace {

[[gnu::format(printf, 2, 3)]] void expectLikeLibc(size_t capacity, const char *format, ...) {
  char own[400] = "";
  char theirs[400] = "";
  va_list arguments;
  va_start(arguments, format);
  size_t length = formatInto(own, capacity, format, arguments, putReal);
  va_end(arguments);
  va_start(arguments, format);
  EXPECT_EQ(length, vsnprintf(theirs, capacity, format, arguments)) << format;
  va_end(arguments);
  EXPECT_STREQ(own, theirs) << format;
}

TEST(Format, SpellsIntegersAndTextAsPrintfDoes) {
  expectLikeLibc(400, "%d %u %zu %" PRId64 " %" PRIu64, -7, ~0U, SIZE_MAX, INT64_MIN, UINT64_MAX);
  expectLikeLibc(400, "%04x %016" PRIx64 " %c%% %5d|%-5d|%lu", 31, uint64_t{255}, 'a', -3, 3, 9UL);
  expectLikeLibc(400, "%-6s|%6s|%.*s|%*s|%*s|", "ab", "cd", 2, "efg", 3, "", -3, "h");
}

TEST(Format, CountsWhatDoesNotFit) {
  for (size_t capacity : {0, 1, 4})
    expectLikeLibc(capacity, "%s %d", "long", 12345);
}

TEST(Format, RoundsFloatsAsPrintfDoes) {
  std::vector<double> values{0,        -0.0,      0.5,    1.5,    2.5,      0.05,
                             0.96,     9.9999995, 1e6,    1e-4,   999999.5, 0.000099999999,
                             INFINITY, -INFINITY, 5e-324, 1.7e308};
  std::mt19937_64 random(std::ssize(values));
  for (int count = 0; count < 300; ++count)
    values.insert(values.end(),
                  {std::bit_cast<double>(random() >> 2),
                   std::ldexp(static_cast<double>(random() % 4096), count % 30 - 20)});
  for (double value : values) {
    expectLikeLibc(400, "%g %.17g %.9g %-8.2g|%8.4g", value, value, value, value, value);
    for (int digits : {0, 1, 4})
      expectLikeLibc(400, "%7.*f", digits, value);
  }
}

} // namespace
} // namespace tfaot::runtime
