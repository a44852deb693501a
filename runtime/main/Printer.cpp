#include "runtime/main/Printer.h"

#include "runtime/main/Reals.h"
#include "runtime/os/Files.h"

#include <bit>
#include <cinttypes>
#include <cmath>

namespace tfaot::runtime {
namespace {

/// The length of the UTF-8 sequence that starts `text`, or 0 if it is not a valid one.
int sequenceLength(const char *text) {
  auto lead = static_cast<uint8_t>(text[0]);
  int length = std::countl_one(lead);
  if (length == 0)
    return 1;
  if (length == 1 || length > 4)
    return 0;
  uint32_t code = lead & (0x7F >> length);
  for (int index = 1; index < length; ++index) {
    auto byte = static_cast<uint8_t>(text[index]);
    if (std::countl_one(byte) != 1)
      return 0;
    code = code << 6 | (byte & 0x3F);
  }
  static constexpr uint32_t smallestOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
  bool isSurrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= smallestOfLength[length] && code <= 0x10FFFF && !isSurrogate ? length : 0;
}

} // namespace

void printDiagnostic(const char *severity, std::string_view message) {
  Text<2 * errorCapacity> line;
  line.append("%s: %.*s\n", severity, static_cast<int>(message.size()), message.data());
  // There is nowhere left to report that this failed.
  [[maybe_unused]] bool isWritten = os::File::standardError().write(line.data(), line.size());
}

void Printer::print(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t length = formatInto(nullptr, 0, format, arguments, putReal);
  va_end(arguments);
  size_t start = text.size();
  if (!text.resize(start + length + 1)) {
    isOutOfMemory = true;
    return;
  }
  va_start(arguments, format);
  formatInto(&text[start], length + 1, format, arguments, putReal);
  va_end(arguments);
  text.truncate(text.end() - 1);
}

bool Printer::flush(Error &error) {
  if (isOutOfMemory)
    return error.outOfMemory();
  if (!os::File::standardOutput().write(text.data(), text.size()))
    return error.fail("cannot write to standard output: %s", os::fileError().data());
  text.clear();
  return true;
}

void JsonWriter::separate() {
  if (std::exchange(needsComma, true))
    printer.print(", ");
}

JsonWriter &JsonWriter::key(const char *name) {
  string(name);
  printer.print(": ");
  needsComma = false;
  return *this;
}

void JsonWriter::literal(const char *text) {
  separate();
  printer.print("%s", text);
}

void JsonWriter::string(const char *value) {
  if (!value) {
    literal("null");
    return;
  }
  literal("\"");
  while (*value) {
    int length = sequenceLength(value);
    if (length == 0)
      printer.print("\\ufffd");
    else if (*value == '"' || *value == '\\')
      printer.print("\\%c", *value);
    else if (length == 1 && *value < ' ')
      printer.print("\\u%04x", *value);
    else
      printer.print("%.*s", length, value);
    value += std::max(length, 1);
  }
  printer.print("\"");
}

void JsonWriter::number(double value) {
  separate();
  if (std::isfinite(value))
    printer.print("%.9g", value);
  else
    printer.print("null");
}

void JsonWriter::integer(int64_t value) {
  separate();
  printer.print("%" PRId64, value);
}

} // namespace tfaot::runtime
