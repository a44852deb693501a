#pragma once

#include "tools/tfaot/CommandLine.h"

namespace tfaot {

/// `self` is the path of the running compiler.
llvm::Error runCompile(const CommandLine &line, llvm::StringRef self);
llvm::Error runInspect(const CommandLine &line);

/// As in 1.5 MB.
std::string describeBytes(uint64_t bytes);

} // namespace tfaot
