// What the executable prints, as text or as JSON.

#pragma once

#include "runtime/os/Array.h"
#include "runtime/support/Text.h"

#include <string_view>

namespace tfaot::runtime {

/// Writes a line on standard error. `severity` is error or warning.
void printDiagnostic(const char *severity, std::string_view message);
[[gnu::format(printf, 1, 2)]] void warn(const char *format, ...);

/// Gathers a whole report or file, so that a run that fails has written none of it.
class Printer {
public:
  [[gnu::format(printf, 2, 3)]] void print(const char *format, ...);
  void put(char character);
  void put(std::string_view bytes);

  /// Fails if memory ran out at any time.
  bool isComplete(Error &error) const { return !isOutOfMemory || error.outOfMemory(); }
  std::string_view getText() const { return {text.data(), text.size()}; }
  /// Writes it all to standard output.
  bool flush(Error &error);

private:
  Array<char> text;
  bool isOutOfMemory = false;
};

/// Writes one JSON object. Members of an array have no key.
class JsonWriter {
public:
  explicit JsonWriter(Printer &printer) : printer(printer) {}

  JsonWriter &key(const char *name);

  /// Bytes that are not UTF-8 become U+FFFD, and a null pointer becomes null.
  void string(const char *value);
  /// JSON has no NaN or infinity, so those become null.
  void number(double value);
  void integer(int64_t value);
  void boolean(bool value) { literal(value ? "true" : "false"); }
  /// `text` is valid JSON already.
  void literal(const char *text);

  template <typename Members>
  void object(Members writeMembers) {
    nest('{', '}', writeMembers);
  }

  template <typename Members>
  void array(Members writeMembers) {
    nest('[', ']', writeMembers);
  }

private:
  template <typename Members>
  void nest(char open, char close, Members writeMembers) {
    separate();
    printer.print("%c", open);
    needsComma = false;
    writeMembers();
    printer.print("%c", close);
    needsComma = true;
  }

  void separate();

  Printer &printer;
  bool needsComma = false;
};

} // namespace tfaot::runtime
