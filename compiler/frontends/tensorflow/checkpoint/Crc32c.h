#pragma once

#include "llvm/ADT/StringRef.h"

namespace tfaot::importer {

/// The CRC-32C, masked as TensorFlow stores it. LLVM does not offer it.
uint32_t storedChecksum(llvm::StringRef bytes);

} // namespace tfaot::importer
