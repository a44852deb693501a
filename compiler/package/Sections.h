// Finds the sections of a linked file.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace tfaot {

/// Returns the part of `file` that is the section `name`. Returns nothing if the file has none, is
/// not an object file, or is cut short.
std::optional<llvm::StringRef> findSection(llvm::StringRef file, llvm::StringRef name);

} // namespace tfaot
