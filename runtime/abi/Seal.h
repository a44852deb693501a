// Checksums of an executable's constant parts, which the compiler fills in after it has linked
// them.

#pragma once

#include <cstdint>

/// Windows allows eight letters.
#define TFAOT_SEAL_SECTION ".tfaots"

namespace tfaot {

struct Seal {
  enum Kind : uint8_t { Code, Constants, Manifest, Weights, Relocations, KindCount };

  /// One that is not covered has no bytes.
  struct Part {
    /// From the seal, in memory.
    int64_t distance;
    uint64_t bytes;
    uint64_t crc32;
  };

  Part parts[KindCount];
  /// Of `parts`.
  uint64_t crc32;
};

} // namespace tfaot
