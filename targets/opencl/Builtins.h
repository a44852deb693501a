// The functions of OpenCL C that kernels call, and how LLVM and SPIR-V name them.

#pragma once

#include "llvm/IR/Function.h"

#include <spirv/unified1/OpenCL.std.h>
#include <spirv/unified1/spirv.hpp>
#include <variant>

namespace tfaot::opencl {

struct Barrier {};

struct Builtin {
  /// Aborts if the function is none of them.
  static const Builtin &of(const llvm::Function &intrinsic);

  llvm::Intrinsic::ID intrinsic;
  llvm::StringLiteral name;
  /// How many of the intrinsic's operands it takes.
  unsigned arity;
  /// An instruction, or a variable that holds a `size_t` for each axis.
  std::variant<OpenCLLIB::Entrypoints, spv::BuiltIn, Barrier> inSpirV;
};

} // namespace tfaot::opencl
