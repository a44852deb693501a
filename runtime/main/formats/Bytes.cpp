#include "runtime/main/formats/Bytes.h"

#include <array>

namespace tfaot::runtime {

std::string_view ByteReader::take(uint64_t count) {
  if (count > bytes.size()) {
    hasOverrun = true;
    bytes = {};
    return {};
  }
  std::string_view taken(bytes.begin(), bytes.begin() + count);
  bytes.remove_prefix(count);
  return taken;
}

uint64_t ByteReader::little(size_t count) {
  uint64_t value = 0;
  for (int shift = 0; uint8_t byte : take(count))
    value |= uint64_t{byte} << std::exchange(shift, shift + 8);
  return value;
}

uint64_t ByteReader::big(size_t count) {
  uint64_t value = 0;
  for (uint8_t byte : take(count))
    value = value << 8 | byte;
  return value;
}

void putLittle(Printer &file, uint64_t value, size_t count) {
  for (; count > 0; --count, value >>= 8)
    file.put(static_cast<char>(value));
}

void putBig(Printer &file, uint64_t value, size_t count) {
  while (count-- > 0)
    file.put(static_cast<char>(value >> 8 * count));
}

uint32_t crc32Of(std::string_view bytes, uint32_t sum) {
  static constexpr auto remainders = [] {
    constexpr uint32_t polynomial = 0xEDB88320;
    std::array<uint32_t, 256> table{};
    for (uint32_t byte = 0; uint32_t &remainder : table) {
      remainder = byte++;
      for (int bit = 0; bit < 8; ++bit)
        remainder = remainder >> 1 ^ (remainder & 1 ? polynomial : 0);
    }
    return table;
  }();
  const uint32_t *table = remainders.data();
  sum = ~sum;
  for (uint8_t byte : bytes)
    sum = sum >> 8 ^ table[(sum ^ byte) & 0xFF];
  return ~sum;
}

bool appendBytes(Array<char> &to, std::string_view bytes) {
  if (!to.resize(to.size() + bytes.size()))
    return false;
  std::ranges::copy(bytes, to.end() - bytes.size());
  return true;
}

} // namespace tfaot::runtime
