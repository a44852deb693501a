#pragma once

#include "llvm/IR/Module.h"

namespace tfaot::opencl {

/// SPIR-V 1.0 for addresses of 32 or 64 bits, from what `lowerToPlainIR` returns. It has passed
/// the validator of SPIRV-Tools.
std::string writeSpirV(const llvm::Module &plain, unsigned addressBits);

} // namespace tfaot::opencl
