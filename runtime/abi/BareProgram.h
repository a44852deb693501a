// What the packager links beside the runtime for bare metal, which reads no manifest.

#pragma once

#include "runtime/abi/Program.h"

#include <stddef.h>

namespace tfaot::bare {

constexpr size_t arenaAlignment = 64;
/// An arena starts with this many words of the runtime's, and then two for each variable and a byte
/// for each block.
constexpr size_t headerWords = 8;

constexpr size_t noSeed = SIZE_MAX;

/// Each field is a word.
struct Program {
  const uint8_t *weights;
  const tfaot_entry *entries;
  const tfaot_cpu_kernel *kernels;
  const char *const *checks;
  /// Where each segment starts in the weights.
  const size_t *segments;
  /// The bytes of each output, for each signature.
  const size_t *const *outputs;
  /// For each signature, which input of its program is the seed, or `noSeed`.
  const size_t *seedInputs;
  /// The bytes of each variable, and of each block of the pool, which are in ascending order.
  const size_t *variables, *blocks;
  size_t signatureCount, variableCount, blockCount;
  /// Where the first state lies in the weights.
  size_t initialState;
  /// The parts of the arena, and its size.
  size_t tensorsOffset, workspaceOffset, blocksOffset, arenaBytes;
};

} // namespace tfaot::bare
