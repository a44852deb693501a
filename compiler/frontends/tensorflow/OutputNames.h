#pragma once

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace tfaot::importer {

/// The position of the output that TensorFlow's definition of `op` calls `name`.
std::optional<unsigned> findOutput(llvm::StringRef op, llvm::StringRef name);
/// How many names it has for outputs, each of which may be a list. Unknown ops have one.
unsigned countOutputNames(llvm::StringRef op);
/// Whether TensorFlow's op has several outputs whose names are not known here.
bool hasUnlistedOutputs(llvm::StringRef op);

} // namespace tfaot::importer
