#pragma once

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace tfaot::importer {

/// The position of the output that TensorFlow's definition of `op` calls `name`.
std::optional<unsigned> findOutput(llvm::StringRef op, llvm::StringRef name);

} // namespace tfaot::importer
