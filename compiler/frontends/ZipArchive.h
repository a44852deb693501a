#pragma once

#include "llvm/Support/Error.h"

namespace tfaot::importer {

/// A member of the ZIP archive with which the file ends. It is nothing if there is no archive, or
/// no such member.
llvm::Expected<std::optional<std::string>> readZipMember(llvm::StringRef path, llvm::StringRef name,
                                                         size_t maxBytes);

} // namespace tfaot::importer
