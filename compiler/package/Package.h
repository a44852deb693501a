// The last stage: links compiled code, weights and the runtime into one file.

#pragma once

#include "runtime/abi/Manifest_generated.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace tfaot {

/// Bytes that lie at `offset` in the program's weights. Gaps between pieces are zeros.
struct WeightPiece {
  uint64_t offset;
  llvm::ArrayRef<char> bytes;
};

struct PackageContents {
  manifest::ManifestT manifest;
  /// Position-independent objects: the host programs and the CPU kernels.
  std::vector<std::string> objects;
  /// The symbols that fill `tfaot_program::entries` and `cpu_kernels`.
  std::vector<std::string> entrySymbols;
  std::vector<std::string> cpuKernelSymbols;
  /// In ascending order.
  std::vector<WeightPiece> weights;
};

/// Writes the executable. On failure, whatever was at `path` is untouched.
llvm::Error writeExecutable(const PackageContents &contents, llvm::StringRef path);

} // namespace tfaot
