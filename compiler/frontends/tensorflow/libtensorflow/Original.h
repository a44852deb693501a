// An application of libtensorflow knows a model by its files and its nodes, and not by signatures.
// These two steps, before importing and after lowering, let a library answer in those terms.

#pragma once

#include "compiler/frontends/Frontend.h"
#include "runtime/abi/Manifest_generated.h"

namespace tfaot::importer {

/// Refuses a model that no application could hand over. Without a signature, and where inputs have
/// defaults, it makes one part that takes those inputs and one that does not.
llvm::Error planCalls(llvm::StringRef path, ImportOptions &options, mlir::MLIRContext &context);

/// The manifest has its signatures already.
llvm::Error describeOriginal(llvm::StringRef path, const ImportOptions &options,
                             mlir::ModuleOp lowered, manifest::ManifestT &manifest);

} // namespace tfaot::importer
