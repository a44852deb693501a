#include "test/simulators/opencl/Bitcode.h"

#include <cstdint>

namespace tfaot::simulator::opencl {
namespace {

constexpr uint64_t enterBlock = 1;
constexpr uint64_t plainRecord = 3;
constexpr uint64_t moduleBlock = 8;
constexpr uint64_t tripleRecord = 2;

/// Past the end it reads zeros.
struct BitReader {
  std::string_view bytes;
  uint64_t position = 0;

  bool atEnd() const { return position / 8 >= bytes.size(); }

  uint64_t fixed(uint64_t width) {
    uint64_t value = 0;
    for (uint64_t bit = 0; bit < width && bit < 64 && !atEnd(); ++bit, ++position)
      value |= uint64_t{static_cast<uint8_t>(bytes[position / 8]) >> position % 8 & 1U} << bit;
    return value;
  }

  uint64_t variable(unsigned width) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += width - 1) {
      value |= fixed(width - 1) << shift;
      if (!fixed(1))
        break;
    }
    return value;
  }

  struct Block {
    uint64_t id;
    uint64_t codeWidth;
    uint64_t words;
  };

  Block blockHeader() {
    Block block{.id = variable(8), .codeWidth = variable(4)};
    position = (position + 31) / 32 * 32;
    block.words = fixed(32);
    return block;
  }
};

} // namespace

std::string readTriple(std::string_view bitcode) {
  BitReader reader{bitcode.substr(bitcodeMagic.size())};
  if (reader.fixed(2) != enterBlock)
    return "";
  // Since LLVM 3.8, a block that names the writer comes first.
  BitReader::Block module = reader.blockHeader();
  while (module.id == moduleBlock) {
    uint64_t code = reader.fixed(module.codeWidth);
    if (code == enterBlock) {
      uint64_t words = reader.blockHeader().words;
      reader.position += 32 * words;
      continue;
    }
    if (code != plainRecord)
      break;
    uint64_t record = reader.variable(6);
    std::string operands;
    for (uint64_t left = reader.variable(6); left > 0 && !reader.atEnd(); --left)
      operands += static_cast<char>(reader.variable(6));
    if (record == tripleRecord)
      return operands;
  }
  return "";
}

} // namespace tfaot::simulator::opencl
