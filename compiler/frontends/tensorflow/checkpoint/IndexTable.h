// A checkpoint's index is a LevelDB table. LevelDB's own reader would trust the sizes in it.

#pragma once

#include "llvm/Support/Error.h"

#include <map>
#include <string>

namespace tfaot::importer {

/// The magic number that it ends with.
constexpr llvm::StringLiteral kIndexTrailer = "\x57\xfb\x80\x8b\x24\x75\x47\xdb";

using IndexEntries = std::map<std::string, std::string>;

llvm::Expected<IndexEntries> readIndexTable(const std::string &path);

} // namespace tfaot::importer
