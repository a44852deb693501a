// The files that every artifact is linked with, which tfaot carries inside itself.

#pragma once

#include <span>

namespace tfaot {

struct RuntimeFile {
  const char *name;
  std::span<const unsigned char> bytes;
};

/// The runtime's archive, then the stubs of glibc.
std::span<const RuntimeFile> runtimeFiles();

} // namespace tfaot
