#include "runtime/support/Text.h"

#include "runtime/support/Format.h"

#include <cstring>

namespace tfaot::runtime {

size_t appendFormatted(char *buffer, size_t capacity, size_t length, const char *format,
                       va_list arguments) {
  size_t added = formatInto(buffer + length, capacity - length, format, arguments);
  if (length + added < capacity)
    return length + added;
  static constexpr char ellipsis[] = "...";
  memcpy(buffer + capacity - sizeof(ellipsis), ellipsis, sizeof(ellipsis));
  return capacity - 1;
}

void TextHead::formatAt(size_t start, const char *format, va_list arguments) {
  length = appendFormatted(buffer(), capacity, start, format, arguments);
}

void TextHead::append(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  formatAt(length, format, arguments);
  va_end(arguments);
}

void TextHead::assign(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  formatAt(0, format, arguments);
  va_end(arguments);
}

bool Error::fail(tfaot_error_code why, const char *format, ...) {
  code = why;
  va_list arguments;
  va_start(arguments, format);
  formatAt(0, format, arguments);
  va_end(arguments);
  return false;
}

bool Error::fail(const char *format, ...) {
  code = TFAOT_ERROR_OTHER;
  va_list arguments;
  va_start(arguments, format);
  formatAt(0, format, arguments);
  va_end(arguments);
  return false;
}

} // namespace tfaot::runtime
