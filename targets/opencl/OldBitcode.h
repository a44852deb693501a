#pragma once

#include "llvm/IR/Module.h"

namespace tfaot::opencl {

/// Writes plain IR as LLVM 3.2 did, which every later LLVM reads too. It adds casts to `module`.
std::string writeOldBitcode(llvm::Module &module, llvm::StringRef triple,
                            llvm::StringRef dataLayout);

} // namespace tfaot::opencl
