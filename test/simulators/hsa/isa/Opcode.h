#pragma once

#include "test/simulators/hsa/isa/Instruction.h"

#include <unordered_map>

namespace tfaot::simulator::hsa {

class Wave;

using Handler = void (*)(Wave &, const Instruction &);

/// The modifiers that an opcode's semantics take into account. Any other is refused, as are the
/// output scales (`mul:2`): IEEE mode ignores them, so code that has one is mistaken.
enum Modifiers : unsigned {
  Signs = 1 << 0,   ///< abs and neg.
  Clamp = 1 << 1,   ///< To [0, 1] for floats, to the type's range for integers.
  Fields = 1 << 2,  ///< SDWA, and op_sel on 16-bit operands.
  Packing = 1 << 3, ///< op_sel, op_sel_hi, neg_lo and neg_hi of VOP3P.
  Offsets = 1 << 4, ///< Address offsets and cache hints.
  Counters = 1 << 5,
};

enum class Denormals { ByMode, Flushed, Kept, KeptOnGcn3 };

struct Opcode {
  Handler run;
  unsigned modifiers = 0;
  unsigned results = 1;
  /// Tells apart the opcodes that share a handler.
  unsigned variant = 0;
  Denormals denormals = Denormals::ByMode;
  /// Whether the result is also the last source.
  bool accumulates = false;
  /// Whether the result arrives later, to be waited for.
  bool loads = false;
  /// Whether `Instruction::immediate` says all there is to say.
  bool ignoresOperands = false;

  Opcode with(unsigned more) const { return changed(&Opcode::modifiers, modifiers | more); }
  Opcode with(Denormals rule) const { return changed(&Opcode::denormals, rule); }
  Opcode withResults(unsigned count) const { return changed(&Opcode::results, count); }
  Opcode withVariant(unsigned value) const { return changed(&Opcode::variant, value); }
  Opcode accumulating() const { return changed(&Opcode::accumulates, true); }

private:
  template <typename T>
  Opcode changed(T Opcode::*member, T value) const {
    Opcode copy = *this;
    copy.*member = value;
    return copy;
  }
};

/// The semantics of both generations, by mnemonic without its encoding's suffix. The disassembler
/// knows which of them a chip has.
class OpcodeTable {
public:
  static const OpcodeTable &get();

  const Opcode *find(const std::string &mnemonic) const;
  /// `mnemonics` lists the spellings of one operation, with spaces between them.
  void add(const std::string &mnemonics, const Opcode &opcode);

private:
  std::unordered_map<std::string, Opcode> opcodes;
};

// A file of opcodes/ each.
void addComparisons(OpcodeTable &table);
void addControl(OpcodeTable &table);
void addConversions(OpcodeTable &table);
void addDivision(OpcodeTable &table);
void addFloats(OpcodeTable &table);
void addIntegers(OpcodeTable &table);
void addLanes(OpcodeTable &table);
void addMemory(OpcodeTable &table);
void addPacked(OpcodeTable &table);
void addScalars(OpcodeTable &table);

} // namespace tfaot::simulator::hsa
