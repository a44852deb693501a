#pragma once

#include "llvm/IR/Function.h"
#include "llvm/Target/TargetMachine.h"

namespace tfaot {

/// Rewrites the masked loads and stores that LLVM 22 miscompiles for x86. It runs after the
/// optimizer, which decides which masks are constant.
void workAroundMaskBugs(llvm::Function &function, const llvm::TargetMachine &machine);

} // namespace tfaot
