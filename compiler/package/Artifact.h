// Reads back what tfaot made.

#pragma once

#include "runtime/abi/Manifest_generated.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace tfaot {

/// Whether the file carries a manifest, of whatever version.
bool isArtifact(llvm::StringRef path);

llvm::Expected<manifest::ManifestT> readManifest(llvm::StringRef path);

/// Leaves out any that is damaged.
std::vector<manifest::ManifestT> unpackTrials(const manifest::ManifestT &tuner);

/// <target>[.<variant>].<extension>. Shaders have a file for each kernel, for which a * stands.
std::string binaryFileName(const manifest::GpuBinaryT &binary);

/// Writes each GPU binary into `folder`, which is created if need be.
llvm::Error extractBinaries(const manifest::ManifestT &manifest, llvm::StringRef folder);

} // namespace tfaot
