// What a model's pictures and sound mean, for the executable that reads them from files.

#pragma once

#include "runtime/abi/Manifest_generated.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace tfaot {

/// What the user stated.
struct MediaOptions {};

/// Returns an error if the options contradict the model. `manifest` has its signatures.
inline llvm::Error describeMedia(mlir::ModuleOp imported, const MediaOptions &options,
                                 manifest::ManifestT &manifest) {
  return llvm::Error::success();
}

} // namespace tfaot
