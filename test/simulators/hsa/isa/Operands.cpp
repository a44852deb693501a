// How a wave reads and writes operands: constants, fields, signs, clamps and denormals.

#include "test/simulators/hsa/isa/Wave.h"

namespace tfaot::simulator::hsa {

template <typename T>
static U64 bitsOfConstant(const Operand &operand) {
  if (operand.kind == Operand::Real) {
    using Real =
        std::conditional_t<sizeof(T) == 2, F16, std::conditional_t<sizeof(T) == 4, F32, F64>>;
    return bitsOf(Real(std::bit_cast<F64>(operand.bits)));
  }
  if (operand.kind != Operand::Literal)
    return operand.bits;
  if (std::is_same_v<T, F64>)
    return operand.bits << 32;
  return std::is_same_v<T, I64> ? static_cast<U64>(static_cast<I32>(operand.bits))
                                : static_cast<U32>(operand.bits);
}

static U32 extractField(const Operand &operand, U32 word) {
  auto [shift, width] = operand.field;
  return operand.signExtend ? bitField<I32>(word, shift, width) : bitField(word, shift, width);
}

template <typename T>
T Wave::readScalar(const Operand &operand) const {
  U64 bits = operand.kind == Operand::Scalar ? scalars[operand.index] : bitsOfConstant<T>(operand);
  if (operand.count == 2)
    bits |= static_cast<U64>(scalars[operand.index + 1]) << 32;
  return fromBits<T>(operand.field.isWhole() ? bits : extractField(operand, bits));
}

void Wave::writeScalar(const Operand &operand, U64 value) {
  for (unsigned i = 0; i < operand.count; ++i)
    scalars[operand.index + i] = value >> 32 * i;
}

template <typename T>
Lanes<T> Wave::read(const Instruction &instruction, unsigned source) const {
  const Operand &operand = instruction.source(source);
  Lanes<T> values;
  auto fill = [&, size = size](auto valueOf) {
    for (unsigned lane = 0; lane < size; ++lane)
      values[lane] = valueOf(lane);
  };

  if (operand.kind != Operand::Vector) {
    values.fill(readScalar<T>(operand));
  } else if (const Lanes<U32> &low = vector(operand.index); sizeof(T) == 8) {
    const Lanes<U32> &high = vector(operand.index + 1);
    fill(
        [&](unsigned lane) { return fromBits<T>(low[lane] | static_cast<U64>(high[lane]) << 32); });
  } else if (operand.field.isWhole()) {
    fill([&](unsigned lane) { return fromBits<T>(low[lane]); });
  } else {
    fill([&](unsigned lane) { return fromBits<T>(extractField(operand, low[lane])); });
  }

  if (operand.abs || operand.neg) {
    Bits<T> cleared = operand.abs ? signBit<T> : 0, flipped = operand.neg ? signBit<T> : 0;
    fill([&](unsigned lane) { return fromBits<T>((bitsOf(values[lane]) & ~cleared) ^ flipped); });
  }
  if constexpr (Float<T>)
    if (flushesSources<T>(instruction))
      fill([&](unsigned lane) { return flushed(values[lane]); });
  return values;
}

static U32 insertField(const Instruction &instruction, Field field, U32 value, U32 old) {
  U32 placed = value << field.shift & field.mask();
  if (!instruction.isSdwa || instruction.unused == Unused::Preserve)
    return placed | (old & ~field.mask());
  if (instruction.unused == Unused::SignExtend)
    return bitField<I32>(placed, 0, field.shift + field.width);
  return placed;
}

void Wave::writeWords(unsigned index, const Lanes<U32> &words) {
  Lanes<U32> &target = vector(index);
  if (exec() == ~U64{0} >> (64 - size))
    target = words;
  else
    forEachActive([&](unsigned lane) { target[lane] = words[lane]; });
}

template <typename T>
void Wave::write(const Instruction &instruction, Lanes<T> &values) {
  const Operand &result = instruction.result();
  std::span<T> used(values.data(), size);
  if constexpr (Float<T>) {
    if (instruction.clamp)
      for (T &value : used)
        value = clampedToUnit(value);
    if (flushesResults<T>(instruction))
      for (T &value : used)
        value = flushed(value);
  }

  Field field = result.field;
  // GCN3 clears the high half under a 16-bit result, and RDNA keeps it.
  if (sizeof(T) == 2 && field.isWhole() && !instruction.isSdwa &&
      chip.generation == Generation::Rdna2)
    field.width = 16;
  for (unsigned word = 0; word < (sizeof(T) + 3) / 4; ++word) {
    Lanes<U32> words;
    for (unsigned lane = 0; lane < used.size(); ++lane)
      words[lane] = bitsOf(used[lane]) >> 32 * word;
    if (!field.isWhole())
      for (unsigned lane = 0; lane < used.size(); ++lane)
        words[lane] = insertField(instruction, field, words[lane], vector(result.index)[lane]);
    writeWords(result.index + word, words);
  }
}

// Instantiated here once, rather than in each of several hundred opcodes.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define INSTANTIATE(T)                                                                             \
  template T Wave::readScalar<T>(const Operand &) const;                                           \
  template Lanes<T> Wave::read<T>(const Instruction &, unsigned) const;                            \
  template void Wave::write<T>(const Instruction &, Lanes<T> &);
// NOLINTEND(bugprone-macro-parentheses)
INSTANTIATE(U16)
INSTANTIATE(U32)
INSTANTIATE(U64)
INSTANTIATE(I16)
INSTANTIATE(I32)
INSTANTIATE(I64)
INSTANTIATE(F16)
INSTANTIATE(F32)
INSTANTIATE(F64)

} // namespace tfaot::simulator::hsa
