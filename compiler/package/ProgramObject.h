// The object that ties compiled code to the runtime.

#pragma once

#include "compiler/package/Package.h"

namespace tfaot {

constexpr llvm::StringLiteral manifestSection = ".tfaot.manifest";
constexpr llvm::StringLiteral weightsSection = ".tfaot.weights";

/// Defines `tfaot_linked_program` and `tfaot_linked_drivers`. It holds the manifest, but only
/// reserves room for the weights, which are written straight into the linked file.
llvm::Expected<std::string> emitProgramObject(const PackageContents &contents);

} // namespace tfaot
