// The fields of binary files.

#pragma once

#include "runtime/main/formats/Printer.h"

#include <cstdint>

namespace tfaot::runtime {

/// Reads from left to right. Past the end it gives zeros, so one check can follow many reads.
class ByteReader {
public:
  explicit ByteReader(std::string_view bytes, uint64_t offset = 0) : bytes(bytes) { take(offset); }

  bool atEnd() const { return bytes.empty(); }
  bool isOverrun() const { return hasOverrun; }
  std::string_view rest() const { return bytes; }

  std::string_view take(uint64_t count);
  /// A number of `count` bytes, in either byte order.
  uint64_t little(size_t count);
  uint64_t big(size_t count);

private:
  std::string_view bytes;
  bool hasOverrun = false;
};

void putLittle(Printer &file, uint64_t value, size_t count);
void putBig(Printer &file, uint64_t value, size_t count);

/// The checksum of zip and PNG. `sum` is that of the bytes which came before.
uint32_t crc32Of(std::string_view bytes, uint32_t sum = 0);

inline std::string_view viewOf(const Array<char> &bytes) { return {bytes.data(), bytes.size()}; }
[[nodiscard]] bool appendBytes(Array<char> &to, std::string_view bytes);

} // namespace tfaot::runtime
