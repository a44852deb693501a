// The object that ties compiled code to the runtime.

#pragma once

#include "compiler/package/Package.h"

namespace tfaot {

constexpr llvm::StringLiteral programSymbol = "tfaot_linked_program";
constexpr llvm::StringLiteral driversSymbol = "tfaot_linked_drivers";

/// Defines those two. It holds the manifest, but only reserves room for the weights, which are
/// written straight into the linked file.
llvm::Expected<std::string> emitProgramObject(const PackageContents &contents);

} // namespace tfaot
