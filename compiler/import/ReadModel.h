#pragma once

#include "compiler/import/TensorFlow.pb.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace tfaot::importer {

/// Reads the model at `path`, whose kind is told by content, as one graph with at least one node.
llvm::Expected<proto::GraphDef> readModel(llvm::StringRef path);

} // namespace tfaot::importer
