// Which inputs and outputs a caller may give by position.

#pragma once

#include "llvm/ADT/ArrayRef.h"

#include <string>
#include <vector>

namespace tfaot::importer {

/// `names` is all that were compiled, and starts with the `stated` that the user named. One who
/// names only some inputs may just want to give them a shape, so that has to agree with the order
/// that the model has `recorded`.
std::vector<std::string> choosePositions(llvm::ArrayRef<std::string> names, size_t stated,
                                         llvm::ArrayRef<std::string> recorded);

} // namespace tfaot::importer
