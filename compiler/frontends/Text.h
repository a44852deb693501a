#pragma once

#include "llvm/ADT/StringRef.h"

namespace tfaot {

/// A text file as UTF-8, without the byte order mark that an editor on Windows may have added.
/// The result lies in `bytes` or in `converted`.
llvm::StringRef decodeText(llvm::StringRef bytes, std::string &converted);

} // namespace tfaot
