#pragma once

#include "test/simulators/common/Violation.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tfaot::simulator::hsa {

struct Opcode;

/// Registers are numbered as the ISA encodes a source operand.
namespace reg {
inline constexpr unsigned flatScratch = 102;
inline constexpr unsigned vcc = 106;
inline constexpr unsigned m0 = 124;
inline constexpr unsigned exec = 126;
inline constexpr unsigned firstVector = 256;
inline constexpr unsigned count = 512;
} // namespace reg

/// The bits of a register that an operand stands for, under SDWA or `op_sel`.
struct Field {
  uint8_t shift = 0;
  uint8_t width = 32;

  bool isWhole() const { return width == 32; }
  uint32_t mask() const { return static_cast<uint32_t>((uint64_t{1} << width) - 1) << shift; }
};

struct Operand {
  enum Kind : uint8_t {
    Null,    ///< `null` or `off`: reads as zero, and discards what is written.
    Scalar,  ///< `count` registers from `index`.
    Vector,  ///< Likewise.
    Integer, ///< An inline integer, which widens with its sign.
    Real,    ///< An inline float, in the width of its reader. `bits` is a double.
    Literal, ///< The 32 bits that follow the instruction.
  };

  Kind kind = Null;
  uint8_t count = 0;
  uint16_t index = 0;
  bool abs = false;
  bool neg = false;
  bool signExtend = false;
  Field field;
  uint64_t bits = 0;
};

/// What an SDWA result does to the rest of its register.
enum class Unused : uint8_t { Pad, SignExtend, Preserve };

/// An instruction, decoded once.
struct Instruction {
  const Opcode *opcode = nullptr;
  /// The results, then the sources.
  std::vector<Operand> operands;
  uint8_t results = 0;

  bool clamp = false;
  bool isSdwa = false;
  Unused unused = Unused::Pad;
  /// For packed and mixed-precision opcodes, with a bit for each source.
  uint8_t opSel = 0, negLow = 0, negHigh = 0;
  std::optional<uint8_t> opSelHigh;
  int32_t offset = 0, secondOffset = 0;
  std::optional<uint8_t> vmCount, lgkmCount;

  /// From the kernel's entry, in bytes.
  uint32_t position = 0;
  int16_t immediate = 0;
  std::string text;

  const Operand &result(unsigned i = 0) const { return operands[i]; }
  const Operand &source(unsigned i) const { return operands[results + i]; }
  unsigned sources() const { return operands.size() - results; }
};

} // namespace tfaot::simulator::hsa
