#pragma once

#include "test/simulators/hsa/isa/Descriptor.h"
#include "test/simulators/hsa/isa/Instruction.h"

#include <span>

namespace tfaot::simulator::hsa {

/// A kernel's machine code, decoded by LLVM's disassembler.
class Program {
public:
  /// An instruction without semantics here is a violation, and so is a register that the
  /// descriptor does not ask for. `address` is where the device sees the code.
  Program(std::string name, const Chip &chip, const Descriptor &descriptor,
          std::span<const uint8_t> code, uint64_t address);

  std::string_view kernelName() const { return name; }
  uint64_t address() const { return entry; }
  const Instruction *begin() const { return instructions.data(); }
  const Instruction *end() const { return instructions.data() + instructions.size(); }
  /// The instruction that starts `position` bytes from the entry.
  const Instruction *at(uint64_t position) const;
  /// An instruction as a violation names it.
  std::string describe(const Instruction &instruction) const;

private:
  std::string name;
  uint64_t entry;
  std::vector<Instruction> instructions;
  /// For each word of the code, the instruction that starts there, if any.
  std::vector<const Instruction *> starts;
};

} // namespace tfaot::simulator::hsa
