#include "runtime/main/formats/Deflate.h"

#include "runtime/main/formats/Bytes.h"

#include <bit>

namespace tfaot::runtime {
namespace {

constexpr uint32_t shortestMatch = 3, longestMatch = 257, farthestMatch = 32768;
constexpr uint32_t endOfBlock = 256, firstLengthSymbol = 257;

class FixedCodes {
public:
  explicit FixedCodes(Printer &stream) : stream(stream) {}

  void putBits(uint32_t bits, int count) {
    pending |= bits << pendingCount;
    for (pendingCount += count; pendingCount >= 8; pendingCount -= 8, pending >>= 8)
      stream.put(static_cast<char>(pending));
  }

  void putSymbol(uint32_t symbol) {
    if (symbol < 144)
      putCode(0x30 + symbol, 8);
    else if (symbol < 256)
      putCode(0x190 + symbol - 144, 9);
    else if (symbol < 280)
      putCode(symbol - 256, 7);
    else
      putCode(0xC0 + symbol - 280, 8);
  }

  /// Each is like a float: its symbol has the exponent and the first bits, and the rest follow.
  void putMatch(uint32_t length, uint32_t distance) {
    length -= shortestMatch;
    int extra = std::bit_width(length >> 3);
    putSymbol(firstLengthSymbol + 4 * extra + (length >> extra));
    putBits(length % (1 << extra), extra);
    distance -= 1;
    extra = std::bit_width(distance >> 2);
    putCode(2 * extra + (distance >> extra), 5);
    putBits(distance % (1 << extra), extra);
  }

private:
  /// Unlike other numbers, a code starts with its highest bit.
  void putCode(uint32_t code, int count) {
    putBits(__builtin_bitreverse32(code) >> (32 - count), count);
  }

  Printer &stream;
  uint32_t pending = 0;
  int pendingCount = 0;
};

uint32_t adler32Of(std::string_view bytes) {
  constexpr uint32_t modulus = 65521;
  uint32_t sum = 1, sumOfSums = 0;
  for (uint8_t byte : bytes) {
    sum += byte;
    sum -= sum >= modulus ? modulus : 0;
    sumOfSums += sum;
    sumOfSums -= sumOfSums >= modulus ? modulus : 0;
  }
  return sumOfSums << 16 | sum;
}

} // namespace

void writeZlib(Printer &stream, std::string_view bytes) {
  constexpr int hashBits = 13;
  constexpr uint32_t lastBlockWithFixedCodes = 0b011;
  uint32_t latest[1 << hashBits] = {};
  stream.put("\x78\x01");
  FixedCodes codes(stream);
  codes.putBits(lastBlockWithFixedCodes, 3);
  for (uint32_t place = 0; place < bytes.size();) {
    uint32_t start = ByteReader(bytes, place).little(shortestMatch);
    uint32_t earlier = std::exchange(latest[start * 0x9E3779B1 >> (32 - hashBits)], place);
    uint32_t length = 0;
    if (earlier < place && place - earlier <= farthestMatch)
      while (length < longestMatch && place + length < bytes.size() &&
             bytes[earlier + length] == bytes[place + length])
        ++length;
    if (length >= shortestMatch)
      codes.putMatch(length, place - earlier);
    else
      codes.putSymbol(static_cast<uint8_t>(bytes[place]));
    place += length >= shortestMatch ? length : 1;
  }
  codes.putSymbol(endOfBlock);
  codes.putBits(0, 7);
  putBig(stream, adler32Of(bytes), 4);
}

} // namespace tfaot::runtime
