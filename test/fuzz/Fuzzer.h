// What libFuzzer calls and offers. A fuzzer keeps its files in the current folder.

#pragma once

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string>
#include <string_view>

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" {
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
}
// NOLINTEND(readability-identifier-naming)

namespace tfaot::fuzz {

inline std::string_view asText(const uint8_t *data, size_t size) {
  return {reinterpret_cast<const char *>(data), size};
}

inline void require(bool condition) {
  if (!condition)
    std::abort();
}

inline void writeFile(const char *path, std::string_view bytes) {
  // Truncating would make some file systems write the old bytes to the disk first.
  std::remove(path);
  require((std::ofstream(path, std::ios::binary) << bytes).good());
}

/// Ends a mutator: `bytes` take the place of `data`, if they fit.
inline size_t replaceWith(const std::string &bytes, uint8_t *data, size_t size, size_t room) {
  return bytes.size() > room ? size : bytes.copy(reinterpret_cast<char *>(data), room);
}

} // namespace tfaot::fuzz
