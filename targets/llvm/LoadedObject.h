#pragma once

#include "llvm/ADT/StringRef.h"

#include <memory>

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace tfaot {

/// An object file for this machine, linked into the compiler's own process.
class LoadedObject {
public:
  explicit LoadedObject(llvm::StringRef object);
  ~LoadedObject();

  template <typename FunctionPointer>
  FunctionPointer function(llvm::StringRef symbol) {
    return reinterpret_cast<FunctionPointer>(lookUp(symbol));
  }

private:
  void *lookUp(llvm::StringRef symbol);

  std::unique_ptr<llvm::orc::LLJIT> jit;
};

} // namespace tfaot
