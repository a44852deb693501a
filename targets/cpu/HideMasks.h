#pragma once

#include "llvm/IR/Function.h"
#include "llvm/Target/TargetMachine.h"

namespace tfaot {

/// Under AVX, LLVM 22 cuts a masked load that is wider than a register in pieces, and loads all of
/// a piece whose mask it then finds to be false. This keeps it from finding that.
void hideMasksOfWideLoads(llvm::Function &function, const llvm::TargetMachine &machine);

} // namespace tfaot
