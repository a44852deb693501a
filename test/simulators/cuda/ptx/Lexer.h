#pragma once

#include <cstdint>
#include <string_view>

namespace tfaot::simulator::ptx {

/// A position in PTX text. A token is one punctuation mark, a string, or a word with its dots, as
/// in `ld.global.b32` and `%tid.x`. Text that is not what the caller expects is a violation.
class Lexer {
public:
  explicit Lexer(std::string_view text) : rest(text) { next(); }

  /// Empty at the end.
  std::string_view peek() const { return token; }
  std::string_view next();
  bool accept(std::string_view expected);
  void expect(std::string_view expected);

  bool atLiteral() const;
  /// The bits of an integer, or of a float in hexadecimal.
  uint64_t literal();

  /// The text from here to the end of the statement, for messages.
  std::string_view statement() const;

private:
  void skipBlanks();

  std::string_view token, rest;
};

[[noreturn]] void unknown(const char *kind, std::string_view name);

} // namespace tfaot::simulator::ptx
