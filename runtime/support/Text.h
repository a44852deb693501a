// Strings of bounded length, which can be built even when memory has run out.

#pragma once

#include "runtime/include/tfaot.h"

#include <cstdarg>
#include <cstddef>

namespace tfaot::runtime {

/// Formats at the end of the `length` characters in `buffer`, and returns the new length. What
/// does not fit is cut, and marked with an ellipsis.
[[gnu::format(printf, 4, 0)]] size_t appendFormatted(char *buffer, size_t capacity, size_t length,
                                                     const char *format, va_list arguments);

/// What texts of every capacity share, so that its code exists once. The characters follow it.
class TextHead {
public:
  const char *data() const { return reinterpret_cast<const char *>(this + 1); }
  size_t size() const { return length; }
  bool empty() const { return length == 0; }

  void clear() {
    length = 0;
    *buffer() = '\0';
  }

  [[gnu::format(printf, 2, 3)]] void append(const char *format, ...);
  [[gnu::format(printf, 2, 3)]] void assign(const char *format, ...);

protected:
  explicit TextHead(size_t capacity) : capacity(capacity) {}
  [[gnu::format(printf, 3, 0)]] void formatAt(size_t start, const char *format, va_list arguments);

private:
  char *buffer() { return const_cast<char *>(data()); }

  size_t capacity, length = 0;
};

template <size_t Capacity>
class Text : public TextHead {
public:
  Text() : TextHead(Capacity) { characters[0] = '\0'; }

private:
  char characters[Capacity];
};
static_assert(sizeof(Text<64>) == sizeof(TextHead) + 64);

/// Has room for a reason from each of a machine's devices.
constexpr size_t errorCapacity = 4096;

/// Why something failed. A function that takes one returns false or null after filling it. The
/// message is for people; decisions read the code.
class Error : public Text<errorCapacity> {
public:
  /// Replaces the code and the message, and returns false.
  [[gnu::format(printf, 3, 4), gnu::cold]] bool fail(tfaot_error_code why, const char *format, ...);
  /// For the executable's own errors, which it only prints. The code is TFAOT_ERROR_OTHER.
  [[gnu::format(printf, 2, 3), gnu::cold]] bool fail(const char *format, ...);
  bool outOfMemory() { return fail(TFAOT_ERROR_OUT_OF_MEMORY, "out of memory"); }

  /// Starts an empty message, to append to.
  void reset(tfaot_error_code why = TFAOT_ERROR_NONE) {
    code = why;
    clear();
  }

  tfaot_error_code getCode() const { return code; }

private:
  tfaot_error_code code = TFAOT_ERROR_NONE;
};

} // namespace tfaot::runtime
