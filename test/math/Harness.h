#pragma once

#include "targets/cpu/CpuTarget.h"

#include <string>
#include <vector>

namespace tfaot::test {

/// One op, on `lanes` floats of `bits` bits.
struct MathKernel {
  llvm::StringRef op;
  /// Of %x and %y, which are loaded, and the constants %two and %three.
  llvm::StringRef operands;
  unsigned bits;
  int64_t lanes;
};

/// An object file with `void kernel(const T *x, const T *y, T *result)`, for one scalar or vector.
std::string compile(const MathKernel &kernel, const CpuTarget &target);

/// The same function as assembly for a GPU, all of which round natively.
std::string compileForGpu(const MathKernel &kernel, llvm::StringRef triple,
                          llvm::StringRef processor);

std::vector<std::string> undefinedSymbols(llvm::StringRef object);

} // namespace tfaot::test
