// Text files, in the encodings that editors and spreadsheets save.

#pragma once

#include "runtime/os/Array.h"
#include "runtime/support/Text.h"

#include <string_view>

namespace tfaot::runtime {

/// The length of the UTF-8 sequence that starts `text`, or 0 if it is not a valid one. The text
/// ends with a NUL.
int sequenceLength(const char *text);
/// Writes up to four bytes, and returns their end.
char *putUtf8(char *to, uint32_t code);

inline bool isSurrogate(uint32_t code) { return code >= 0xD800 && code <= 0xDFFF; }
/// Joins the two halves of a character in UTF-16. Returns 0 if they are no pair.
uint32_t joinSurrogates(uint32_t high, uint32_t low);

/// Drops a byte-order mark, turns UTF-16 into UTF-8, and ends every line with a line feed. Bytes of
/// other encodings are left as they are, since numbers are the same in all.
bool decodeText(std::string_view bytes, Array<char> &text, Error &error);

} // namespace tfaot::runtime
