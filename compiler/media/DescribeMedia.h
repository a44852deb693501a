// What a model's images and audio mean, for the executable that reads them from files.

#pragma once

#include "runtime/abi/Manifest_generated.h"
#include "runtime/abi/PixelOptions.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace tfaot {

/// What the user stated.
struct MediaOptions {
  PixelOptions pixels;
  /// In hertz, or 0.
  uint32_t sampleRate = 0;
};

/// Returns an error if the options contradict the model. `manifest` has its signatures.
/// `imported` is a copy of the imported module, which this rewrites.
llvm::Error describeMedia(mlir::ModuleOp imported, const MediaOptions &options,
                          manifest::ManifestT &manifest);

} // namespace tfaot
