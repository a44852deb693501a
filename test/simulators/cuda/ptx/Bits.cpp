// Instructions that only move, select or combine bits.

#include "test/simulators/common/Violation.h"
#include "test/simulators/cuda/ptx/Instruction.h"

#include <algorithm>
#include <functional>

namespace tfaot::simulator::ptx {

static uint64_t lowBits(unsigned count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

/// Between a scalar and the vector of its pieces, the lowest first.
static void emitPacking(Instruction &in, Type type, bool packs) {
  Row whole = in.operands[packs ? 0 : 1].row;
  const std::vector<Row> &pieces = in.operands[packs ? 1 : 0].elements;
  if (type.kind != Type::Bits || (pieces.size() != 2 && pieces.size() != 4))
    violation("unknown instruction: only bits split, and into two or four");
  unsigned width = type.bits / pieces.size();
  auto append = [](uint64_t low, uint64_t piece, uint8_t at) {
    return (low & lowBits(at)) | piece << at % 64;
  };
  auto extract = [](uint64_t bits, uint8_t at) { return bits >> at % 64; };
  for (unsigned i = 0; i < pieces.size(); ++i) {
    if (packs)
      in.compute(append, {whole, whole, pieces[i], in.constant(i * width)});
    else
      in.compute(extract, {pieces[i], whole, in.constant(i * width)});
  }
}

static void decodeMov(Instruction &in) {
  Type type = in.takeType("busfp");
  if (in.operands.size() == 2 && in.operands[0].kind != in.operands[1].kind)
    emitPacking(in, type, in.operands[1].kind == Operand::Vector);
  else
    in.compute([](uint64_t a) { return a; });
}

static void decodeSelp(Instruction &in) {
  in.takeType("busf");
  in.compute([](uint64_t a, uint64_t b, bool c) { return c ? a : b; });
}

template <typename Operation>
static void decodeLogic(Instruction &in) {
  in.takeType("bp");
  in.compute([](uint64_t a, uint64_t b) { return Operation()(a, b); });
}

static void decodeNot(Instruction &in) {
  in.takeType("bp");
  in.compute([](uint64_t a) { return ~a; });
}

// Unlike x86, PTX clamps the amount of a shift.
static void decodeShl(Instruction &in) {
  in.takeType("b");
  in.compute([](uint64_t a, uint32_t amount) { return amount < 64 ? a << amount : 0; });
}

static void decodeShr(Instruction &in) {
  withInteger(in.takeType("bus"), [&]<typename T>(T) {
    in.compute([](T a, uint32_t amount) -> T {
      constexpr unsigned top = 8 * sizeof(T) - 1;
      return amount <= top ? a >> amount : a >> top >> 1;
    });
  });
}

static void takeB32(Instruction &in) { in.requireOneOf({".b32"}); }

/// The row of `amount` under the mode `.wrap` or `.clamp`.
static Row limitAmount(Instruction &in, Row amount) {
  if (in.requireOneOf({".wrap", ".clamp"}) == 0)
    return in.derive([](uint32_t n) { return n % 32; }, amount);
  return in.derive([](uint32_t n) { return std::min(n, 32U); }, amount);
}

static void decodeShf(Instruction &in) {
  in.requireTarget(32);
  takeB32(in);
  Step::Rows rows = in.scalars(4);
  rows[3] = limitAmount(in, rows[3]);
  if (in.requireOneOf({".l", ".r"}) == 0)
    in.compute([](uint32_t a, uint64_t b, uint8_t n) { return (b << 32 | a) << n % 64 >> 32; },
               rows);
  else
    in.compute([](uint32_t a, uint64_t b, uint8_t n) { return (b << 32 | a) >> n % 64; }, rows);
}

/// `length` bits from `start`. Beyond them, and beyond the top of `a`, a signed field repeats its
/// last bit.
template <typename T>
static T field(T a, unsigned start, unsigned length) {
  constexpr unsigned width = 8 * sizeof(T);
  if (length == 0)
    return 0;
  uint64_t kept = lowBits(start < width ? std::min(length, width - start) : 0);
  bool isNegative = std::is_signed_v<T> && (a >> std::min(start + length - 1, width - 1) & 1);
  return (a >> start % width & kept) | (isNegative ? ~kept : 0);
}

static void decodeBfe(Instruction &in) {
  withInteger(in.takeType("us", 32), [&]<typename T>(T) {
    in.compute([](T a, uint8_t start, uint8_t length) { return field(a, start, length); });
  });
}

static void decodeSzext(Instruction &in) {
  in.requireTarget(70);
  Step::Rows rows = in.scalars(3);
  rows[2] = limitAmount(in, rows[2]);
  withInteger(in.takeType("us", 32), [&]<typename T>(T) {
    in.compute([](T a, uint8_t length) { return field(a, 0, length); }, rows);
  });
}

static void decodeBfi(Instruction &in) {
  in.takeType("b", 32);
  in.compute([](uint64_t a, uint64_t b, uint8_t start, uint8_t length) {
    uint64_t replaced = start < 64 ? lowBits(length) << start : 0;
    return (b & ~replaced) | (a << start % 64 & replaced);
  });
}

static void decodePrmt(Instruction &in) {
  takeB32(in);
  in.compute([](uint32_t a, uint64_t b, uint32_t selectors) {
    uint32_t result = 0;
    for (unsigned i = 0; i < 4; ++i) {
      unsigned selector = selectors >> 4 * i;
      auto byte = static_cast<int8_t>((b << 32 | a) >> 8 * (selector & 7));
      result |= uint32_t{static_cast<uint8_t>(selector & 8 ? byte >> 7 : byte)} << 8 * i;
    }
    return result;
  });
}

static void decodePopc(Instruction &in) {
  withInteger(in.takeType("b", 32), [&]<typename T>(T) {
    in.compute([](std::make_unsigned_t<T> a) { return std::popcount(a); });
  });
}

static void decodeClz(Instruction &in) {
  withInteger(in.takeType("b", 32), [&]<typename T>(T) {
    in.compute([](std::make_unsigned_t<T> a) { return std::countl_zero(a); });
  });
}

static void decodeBrev(Instruction &in) {
  withInteger(in.takeType("b", 32), [&]<typename T>(T) {
    in.compute([](uint64_t a) { return __builtin_bitreverse64(a) >> (64 - 8 * sizeof(T)); });
  });
}

Decoders bitDecoders() {
  return {
      {"mov", decodeMov},
      {"selp", decodeSelp},
      {"and", decodeLogic<std::bit_and<>>},
      {"or", decodeLogic<std::bit_or<>>},
      {"xor", decodeLogic<std::bit_xor<>>},
      {"not", decodeNot},
      {"shl", decodeShl},
      {"shr", decodeShr},
      {"shf", decodeShf},
      {"bfe", decodeBfe},
      {"szext", decodeSzext},
      {"bfi", decodeBfi},
      {"prmt", decodePrmt},
      {"popc", decodePopc},
      {"clz", decodeClz},
      {"brev", decodeBrev},
  };
}

} // namespace tfaot::simulator::ptx
