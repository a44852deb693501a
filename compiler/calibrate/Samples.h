#pragma once

#include "compiler/calibrate/Trial.h"

namespace tfaot {

/// One for each file under a folder, in the order of their paths. Hidden files are left out.
llvm::Expected<std::vector<Sample>> listFolder(llvm::StringRef folder);

Sample wholeFile(llvm::StringRef file);

/// Whether the model's inputs start with an axis that may be time as well as a batch. It takes a
/// whole file either way.
bool takesAnyLength(const manifest::SignatureT &model);

/// One for each item of a file that has them stacked. `reader` is a probe of stacked inputs.
llvm::Expected<std::vector<Sample>> unstackFile(llvm::StringRef file, const Trial &reader,
                                                const manifest::SignatureT &model,
                                                const ScratchFolder &scratch);

} // namespace tfaot
