#pragma once

#include "compiler/frontends/Frontend.h"

namespace tfaot {

/// The front end that recognizes the file or folder at `path`. An error says what it is instead.
llvm::Expected<const Frontend &> findFrontend(llvm::StringRef path);

} // namespace tfaot
