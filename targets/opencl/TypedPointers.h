// SPIR and SPIR-V say what a pointer points to, which LLVM no longer does.

#pragma once

#include "llvm/IR/Module.h"

namespace tfaot::opencl {

/// A type, and if it is a pointer's, that of what it points to.
using FullType = std::pair<llvm::Type *, llvm::Type *>;

class TypedPointers {
public:
  /// Gives each pointer of plain IR a type, with a `bitcast` wherever it is used as another.
  explicit TypedPointers(llvm::Module &module);

  FullType typeOf(const llvm::Value *value) const;

private:
  void require(llvm::Use &pointer, llvm::Type *pointee);

  llvm::DenseMap<const llvm::Value *, llvm::Type *> casts;
};

} // namespace tfaot::opencl
