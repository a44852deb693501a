#pragma once

#include "compiler/frontends/Frontend.h"

namespace tfaot::importer {

/// Whether the bytes start with the first tag of a binary GraphDef, MetaGraph or SavedModel.
bool startsLikeBinaryModel(llvm::StringRef bytes);

/// See `Frontend::belongsToModel`.
bool belongsToModel(llvm::StringRef file, llvm::StringRef path, const ImportOptions &options);

} // namespace tfaot::importer
