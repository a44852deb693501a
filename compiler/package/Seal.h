#pragma once

#include "llvm/ADT/StringRef.h"

#include <system_error>

namespace tfaot {

/// Fills in the checksums by which an executable's --self-test notices damage.
std::error_code sealExecutable(llvm::StringRef path);

} // namespace tfaot
