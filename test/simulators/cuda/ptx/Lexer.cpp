#include "test/simulators/cuda/ptx/Lexer.h"

#include "test/simulators/common/Violation.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

namespace tfaot::simulator::ptx {

void unknown(const char *kind, std::string_view name) {
  violation("unknown %s '%s'", kind, std::string(name).c_str());
}

static bool isInWord(unsigned char c) {
  return std::isalnum(c) || c == '_' || c == '$' || c == '%' || c == '.';
}

void Lexer::skipBlanks() {
  auto skipPast = [&](std::string_view end) {
    size_t at = rest.find(end);
    rest.remove_prefix(at == std::string_view::npos ? rest.size() : at + end.size());
  };
  while (!rest.empty()) {
    if (rest.starts_with("//"))
      skipPast("\n");
    else if (rest.starts_with("/*"))
      skipPast("*/");
    else if (std::isspace(static_cast<unsigned char>(rest.front())))
      rest.remove_prefix(1);
    else
      break;
  }
}

std::string_view Lexer::next() {
  if (token.empty() && rest.empty())
    violation("the PTX ends too early");
  skipBlanks();
  size_t length = std::ranges::find_if_not(rest, isInWord) - rest.begin();
  if (rest.starts_with('"'))
    length = rest.find('"', 1) + 1;
  std::string_view following = rest.substr(0, std::max<size_t>(length, 1));
  rest.remove_prefix(following.size());
  return std::exchange(token, following);
}

bool Lexer::accept(std::string_view expected) {
  if (token != expected)
    return false;
  next();
  return true;
}

void Lexer::expect(std::string_view expected) {
  if (!accept(expected))
    violation("expected '%s' in the PTX, but found '%s'", std::string(expected).c_str(),
              std::string(token).c_str());
}

bool Lexer::atLiteral() const {
  return token == "-" || (!token.empty() && std::isdigit(static_cast<unsigned char>(token[0])));
}

uint64_t Lexer::literal() {
  if (accept("-"))
    return -literal();
  std::string_view text = next(), digits = text;
  int base = text.starts_with('0') ? 8 : 10;
  if (text.size() > 2 && text[0] == '0' && std::isalpha(static_cast<unsigned char>(text[1]))) {
    base = text[1] == 'b' || text[1] == 'B' ? 2 : 16;
    digits.remove_prefix(2);
  }
  if (digits.ends_with('U'))
    digits.remove_suffix(1);
  uint64_t value = 0;
  auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc() || end != digits.end())
    unknown("literal", text);
  return value;
}

std::string_view Lexer::statement() const {
  std::string_view text(token.data(), token.size() + rest.size());
  return text.substr(0, text.find_first_of(";\n"));
}

} // namespace tfaot::simulator::ptx
