#include "runtime/main/formats/Printer.h"

#include "runtime/main/formats/Bytes.h"
#include "runtime/main/formats/Unicode.h"
#include "runtime/os/Files.h"
#include "runtime/support/Reals.h"

#include <cinttypes>
#include <cmath>

namespace tfaot::runtime {

void printDiagnostic(const char *severity, std::string_view message) {
  Text<2 * errorCapacity> line;
  line.append("%s: %.*s\n", severity, static_cast<int>(message.size()), message.data());
  // There is nowhere left to report that this failed.
  [[maybe_unused]] bool isWritten = os::File::standardError().write(line.data(), line.size());
}

void warn(const char *format, ...) {
  char message[errorCapacity];
  va_list arguments;
  va_start(arguments, format);
  formatInto(message, sizeof(message), format, arguments);
  va_end(arguments);
  printDiagnostic("warning", message);
}

void Printer::put(char character) { isOutOfMemory |= !text.push(character); }

void Printer::put(std::string_view bytes) { isOutOfMemory |= !appendBytes(text, bytes); }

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
  if (!isComplete(error))
    return false;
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
