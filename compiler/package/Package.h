// The last stage: links compiled code, weights and the runtime into one file.

#pragma once

#include "runtime/abi/Manifest_generated.h"
#include "targets/cpu/Platform.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace tfaot {

/// Bytes that lie at `offset` in the program's weights. Gaps between pieces are zeros.
struct WeightPiece {
  uint64_t offset;
  llvm::ArrayRef<char> bytes;
  /// How often they follow each other.
  uint64_t repeats = 1;

  uint64_t end() const { return offset + (repeats * bytes.size()); }
};

enum class ArtifactKind : uint8_t { Executable, SharedLibrary, StaticLibrary, LibTensorFlow };

struct Packaging {
  bool hasHeader() const {
    return kind == ArtifactKind::SharedLibrary || kind == ArtifactKind::StaticLibrary;
  }

  ArtifactKind kind = ArtifactKind::Executable;
  Platform platform;
  bool usesLibc = true;
  /// What a library's symbols start with, in the place of "tfaot".
  std::string prefix;
};

struct PackageContents {
  manifest::ManifestT manifest;
  /// The CPU variants and GPU binaries of each of a tuner's trials, until `packTrials`.
  std::vector<manifest::ManifestT> trials;
  Packaging packaging;
  /// The host programs and the CPU kernels.
  std::vector<std::string> objects;
  /// The symbols that fill `tfaot_program::entries` and `cpu_kernels`.
  std::vector<std::string> entrySymbols;
  std::vector<std::string> cpuKernelSymbols;
  /// In ascending order.
  std::vector<WeightPiece> weights;
  /// On bare metal, the sizes of the pool's blocks.
  std::vector<uint64_t> blocks;
};

/// Fails if tfaot cannot make such an artifact there, so that nobody need wait to hear it.
llvm::Error checkPackaging(const Packaging &packaging, llvm::StringRef path);

/// Writes the artifact, and beside a library its header and any import library. On failure,
/// whatever was at those paths is untouched.
llvm::Error writeArtifact(const PackageContents &contents, llvm::StringRef path);

} // namespace tfaot
