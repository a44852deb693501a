#include "test/simulators/hsa/isa/Program.h"

#include "test/simulators/hsa/isa/Syntax.h"

#include "llvm-c/Disassembler.h"
#include "llvm-c/Target.h"
#include "llvm/ADT/StringExtras.h"

#include <cstring>
#include <memory>

namespace tfaot::simulator::hsa {

static constexpr unsigned wordBytes = 4;

using Disassembler = std::unique_ptr<void, decltype(&LLVMDisasmDispose)>;

static Disassembler createDisassembler(const Chip &chip, unsigned waveSize) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUDisassembler();
  const char *features = waveSize == 32 ? "+wavefrontsize32" : "+wavefrontsize64";
  return {LLVMCreateDisasmCPUFeatures("amdgcn-amd-amdhsa", chip.name, features, nullptr, 0, nullptr,
                                      nullptr),
          LLVMDisasmDispose};
}

static void checkRegisters(const Instruction &instruction, const Descriptor &descriptor) {
  for (const Operand &operand : instruction.operands) {
    unsigned end = operand.index + operand.count;
    if (operand.kind == Operand::Vector && end > reg::firstVector + descriptor.vectorRegisters)
      violation("the descriptor asks for only %u vector registers", descriptor.vectorRegisters);
    if (operand.kind == Operand::Scalar && operand.index < reg::flatScratch &&
        end > descriptor.scalarRegisters)
      violation("the descriptor asks for only %u scalar registers", descriptor.scalarRegisters);
  }
}

Program::Program(std::string name, const Chip &chip, const Descriptor &descriptor,
                 std::span<const uint8_t> code, uint64_t address)
    : name(std::move(name)), entry(address), starts(code.size() / wordBytes) {
  if (chip.generation == Generation::Gcn5)
    violation("the code of %s is not simulated", chip.name);
  Disassembler disassembler = createDisassembler(chip, descriptor.waveSize);
  for (size_t position = 0; position < code.size();) {
    char text[256] = "";
    size_t size = LLVMDisasmInstruction(disassembler.get(), const_cast<uint8_t *>(&code[position]),
                                        code.size() - position, position, text, sizeof text);
    Instruction &instruction = instructions.emplace_back();
    instruction.position = position;
    instruction.text = size ? llvm::StringRef(text).trim() : "?";
    Site site([&] { return describe(instruction); });
    if (size == 0)
      violation("unknown instruction: no encoding of %s", chip.name);
    std::memcpy(&instruction.immediate, &code[position], sizeof instruction.immediate);
    parse(instruction);
    checkRegisters(instruction, descriptor);
    position += size;
  }
  for (const Instruction &instruction : instructions)
    starts[instruction.position / wordBytes] = &instruction;
}

const Instruction *Program::at(uint64_t position) const {
  uint64_t word = position / wordBytes;
  if (position % wordBytes || word >= starts.size() || !starts[word])
    violation("a jump to where no instruction of the kernel starts");
  return starts[word];
}

std::string Program::describe(const Instruction &instruction) const {
  return "kernel " + name + ", '" + instruction.text + "' at +0x" +
         llvm::utohexstr(instruction.position, /*LowerCase=*/true);
}

} // namespace tfaot::simulator::hsa
