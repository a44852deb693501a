#pragma once

#include "test/simulators/hsa/isa/Instruction.h"

namespace tfaot::simulator::hsa {

/// Fills in `instruction` from its `text`, which is how LLVM prints it. An opcode, operand or
/// modifier without semantics here is a violation.
///
/// LLVM's text is a documented language, whereas the meaning of an `MCInst`'s operands is private
/// to its back end.
void parse(Instruction &instruction);

} // namespace tfaot::simulator::hsa
