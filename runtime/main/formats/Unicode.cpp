#include "runtime/main/formats/Unicode.h"

#include "runtime/main/formats/Bytes.h"

#include <bit>

namespace tfaot::runtime {
namespace {

bool decodeUtf16(std::string_view bytes, bool isBigEndian, Array<char> &text, Error &error) {
  ByteReader reader(bytes);
  auto takeUnit = [&] { return isBigEndian ? reader.big(2) : reader.little(2); };
  while (!reader.atEnd()) {
    uint32_t code = takeUnit();
    if (isSurrogate(code))
      code = joinSurrogates(code, takeUnit());
    if (code == 0)
      return error.fail("it is not text in UTF-8 or UTF-16");
    char sequence[4];
    if (!appendBytes(text, {sequence, putUtf8(sequence, code)}))
      return error.outOfMemory();
  }
  return true;
}

} // namespace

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
  static constexpr uint32_t minCodeOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
  return code >= minCodeOfLength[length] && code <= 0x10FFFF && !isSurrogate(code) ? length : 0;
}

char *putUtf8(char *to, uint32_t code) {
  int following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  static constexpr uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
  *to++ = static_cast<char>(leads[following] | code >> 6 * following);
  while (following-- > 0)
    *to++ = static_cast<char>(0x80 | (code >> 6 * following & 0x3F));
  return to;
}

uint32_t joinSurrogates(uint32_t high, uint32_t low) {
  if ((high & 0xFC00) != 0xD800 || (low & 0xFC00) != 0xDC00)
    return 0;
  return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
}

bool decodeText(std::string_view bytes, Array<char> &text, Error &error) {
  bool isBigEndian = bytes.starts_with("\xFE\xFF");
  if (isBigEndian || bytes.starts_with("\xFF\xFE")) {
    if (!decodeUtf16(bytes, isBigEndian, text, error))
      return false;
  } else if (bytes.find('\0') != std::string_view::npos) {
    return error.fail("it has NUL bytes, so it is not text in UTF-8, or in UTF-16 with a "
                      "byte-order mark");
  } else if (!appendBytes(text, bytes)) {
    return error.outOfMemory();
  }

  constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
  std::string_view unread = viewOf(text);
  while (unread.starts_with(byteOrderMark))
    unread.remove_prefix(byteOrderMark.size());
  char *end = text.begin();
  for (char previous = 0; char character : unread)
    if (std::exchange(previous, character) != '\r' || character != '\n')
      *end++ = character == '\r' ? '\n' : character;
  text.truncate(end);
  return true;
}

} // namespace tfaot::runtime
