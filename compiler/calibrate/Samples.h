#pragma once

#include "compiler/calibrate/Trial.h"

namespace tfaot {

/// One for each file under a folder, in the order of their paths. Hidden files are left out.
llvm::Expected<std::vector<Sample>> listFolder(llvm::StringRef folder);

/// One for each item of a file that has them stacked. `model` is the signature to feed.
llvm::Expected<std::vector<Sample>> unstackFile(llvm::StringRef file,
                                                const manifest::SignatureT &model,
                                                const CompileOptions &options,
                                                const ScratchFolder &scratch, Reporter &reporter);

} // namespace tfaot
