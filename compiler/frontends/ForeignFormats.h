// Files that no front end reads, but that users mistake for a model.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace tfaot {

/// What a file that starts with `bytes` is and what to do instead, as in "an archive; unpack it".
std::optional<llvm::StringRef> identifyForeignFormat(llvm::StringRef bytes);

} // namespace tfaot
