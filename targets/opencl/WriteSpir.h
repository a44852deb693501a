#pragma once

#include "llvm/IR/Module.h"

namespace tfaot::opencl {

/// SPIR 1.2 for addresses of 32 or 64 bits, from what `lowerToPlainIR` returns.
std::string writeSpir(const llvm::Module &plain, unsigned addressBits, bool usesFloat64);

} // namespace tfaot::opencl
