// Integer arithmetic and comparison. Where the low bits of a result depend only on the low bits of
// the operands, one formula on 64 bits serves every type.

#include "test/simulators/common/DotProduct.h"
#include "test/simulators/common/Violation.h"
#include "test/simulators/cuda/ptx/Instruction.h"

#include <algorithm>

namespace tfaot::simulator::ptx {

/// Holds any product of two `T`s.
template <typename T>
using Wide =
    std::conditional_t<sizeof(T) == 8,
                       std::conditional_t<std::is_signed_v<T>, __int128, unsigned __int128>,
                       std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>;

static constexpr auto add = [](uint64_t a, uint64_t b) { return a + b; };

/// `add`, `sub`, `addc` and `subc`.
template <int Sign, bool CarriesIn>
static void decodeSum(Instruction &in) {
  bool carriesOut = in.take(".cc");
  Type type = in.takeType("us");
  if (!CarriesIn && !carriesOut) {
    in.compute([](uint64_t a, uint64_t b) { return a + Sign * b; });
    return;
  }

  Step::Rows rows = in.scalars(3);
  Row carry = CarriesIn ? carryRow : in.constant(0);
  Row sum = in.derive([](uint64_t a, uint64_t b, uint64_t c) { return a + Sign * (b + c); },
                      rows[1], rows[2], carry);
  if (carriesOut)
    withInteger({Type::Unsigned, type.bits}, [&]<typename T>(T) {
      auto overflows = [](T a, T b, bool c) {
        return (__int128{a} + Sign * (__int128{b} + c)) >> 8 * sizeof(T) != 0;
      };
      in.compute(overflows, {carryRow, rows[1], rows[2], carry});
    });
  in.compute([](uint64_t a) { return a; }, {rows[0], sum});
}

static void emitProduct(Instruction &in, Step::Rows rows) {
  enum { Low, High, Whole };
  size_t part = in.requireOneOf({".lo", ".hi", ".wide"});
  Type type = in.takeType("us");
  withInteger(type, [&]<typename T>(T) {
    if (part == Low)
      in.compute([](uint64_t a, uint64_t b) { return a * b; }, rows);
    else if (part == High)
      in.compute([](T a, T b) -> T { return Wide<T>{a} * b >> 8 * sizeof(T); }, rows);
    else if constexpr (sizeof(T) < 8)
      in.compute([](T a, T b) { return Wide<T>{a} * b; }, rows);
    else
      violation("unknown instruction: no product is wider than 64 bits");
  });
}

static void decodeMul(Instruction &in) { emitProduct(in, in.scalars(3)); }

static void decodeMad(Instruction &in) {
  Step::Rows rows = in.scalars(4);
  Row product = in.scratch();
  emitProduct(in, {product, rows[1], rows[2]});
  in.compute(add, {rows[0], product, rows[3]});
}

static void decodeDp4a(Instruction &in) {
  Step::Rows rows = in.scalars(4);
  Row products = in.scratch();
  bool isLeftSigned = in.takeType("us").kind == Type::Signed;
  if (in.takeType("us").kind != Type::Signed)
    violation("unknown instruction: dp4a with an unsigned second operand");
  Step::Rows factors{products, rows[1], rows[2]};
  if (isLeftSigned)
    in.compute([](uint32_t a, uint32_t b) { return dotOfBytes<int8_t>(a, b); }, factors);
  else
    in.compute([](uint32_t a, uint32_t b) { return dotOfBytes<uint8_t>(a, b); }, factors);
  in.compute(add, {rows[0], products, rows[3]});
}

/// Division by zero does not trap, and its result is unspecified.
template <typename T>
static T quotient(T a, T b) {
  if (std::is_signed_v<T> && b == T(-1))
    return -static_cast<uint64_t>(a);
  return b ? a / b : T(-1);
}

static void decodeIntegerDiv(Instruction &in) {
  withInteger(in.takeType("us"),
              [&]<typename T>(T) { in.compute([](T a, T b) { return quotient(a, b); }); });
}

static void decodeRem(Instruction &in) {
  withInteger(in.takeType("us"), [&]<typename T>(T) {
    in.compute([](T a, T b) -> T { return a - static_cast<uint64_t>(quotient(a, b)) * b; });
  });
}

static void decodeIntegerNeg(Instruction &in) {
  in.takeType("s");
  in.compute([](uint64_t a) { return -a; });
}

static void decodeIntegerAbs(Instruction &in) {
  withInteger(in.takeType("s"), [&]<typename T>(T) {
    in.compute([](T a) -> T { return a < 0 ? -static_cast<uint64_t>(a) : a; });
  });
}

template <bool IsMax>
static void decodeIntegerExtreme(Instruction &in) {
  withInteger(in.takeType("us"), [&]<typename T>(T) {
    in.compute([](T a, T b) { return IsMax ? std::max(a, b) : std::min(a, b); });
  });
}

static void decodeIntegerSetp(Instruction &in) {
  enum { Equal, Unequal, Less, AtMost, Greater, AtLeast };
  size_t relation = in.requireOneOf({".eq", ".ne", ".lt", ".le", ".gt", ".ge"});
  Step::Rows rows = in.scalars(3);
  if (relation == Greater || relation == AtLeast)
    std::swap(rows[1], rows[2]);
  withInteger(in.takeType(relation <= Unequal ? "bus" : "us"), [&]<typename T>(T) {
    if (relation == Equal)
      in.compute([](T a, T b) { return a == b; }, rows);
    else if (relation == Unequal)
      in.compute([](T a, T b) { return a != b; }, rows);
    else if (relation == Less || relation == Greater)
      in.compute([](T a, T b) { return a < b; }, rows);
    else
      in.compute([](T a, T b) { return a <= b; }, rows);
  });
}

Decoders integerDecoders() {
  return {
      {"add", decodeSum<1, false>},
      {"addc", decodeSum<1, true>},
      {"sub", decodeSum<-1, false>},
      {"subc", decodeSum<-1, true>},
      {"mul", decodeMul},
      {"mad", decodeMad},
      {"dp4a", decodeDp4a},
      {"div", decodeIntegerDiv},
      {"rem", decodeRem},
      {"neg", decodeIntegerNeg},
      {"abs", decodeIntegerAbs},
      {"min", decodeIntegerExtreme<false>},
      {"max", decodeIntegerExtreme<true>},
      {"setp", decodeIntegerSetp},
  };
}

} // namespace tfaot::simulator::ptx
