#include "compiler/frontends/tensorflow/checkpoint/Crc32c.h"

#include "llvm/Support/Endian.h"

#include <array>
#include <bit>

using namespace llvm;

namespace tfaot::importer {

/// Row n gives the CRC-32C of a byte that n zeros follow, so that eight bytes take one step.
constexpr auto kCrcTables = [] {
  constexpr uint32_t kCastagnoli = 0x82f63b78;
  std::array<std::array<uint32_t, 256>, 8> tables{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t crc = byte;
    for (auto &table : tables) {
      for (int bit = 0; bit < 8; ++bit)
        crc = (crc >> 1) ^ (crc & 1 ? kCastagnoli : 0);
      table[byte] = crc;
    }
  }
  return tables;
}();

uint32_t storedChecksum(StringRef bytes) {
  uint32_t crc = ~0U;
  for (; bytes.size() >= 8; bytes = bytes.drop_front(8)) {
    uint64_t word = support::endian::read64le(bytes.data()) ^ std::exchange(crc, 0);
    for (size_t byte = 0; byte < 8; ++byte)
      crc ^= kCrcTables[7 - byte][word >> (8 * byte) & 0xff];
  }
  for (uint8_t byte : bytes.bytes())
    crc = (crc >> 8) ^ kCrcTables[0][(crc ^ byte) & 0xff];
  constexpr uint32_t kMask = 0xa282ead8;
  return std::rotr(~crc, 15) + kMask;
}

} // namespace tfaot::importer
