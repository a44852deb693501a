// The parts of the arena that a program on bare metal is given; see runtime/abi/BareProgram.h.

#pragma once

#include "compiler/package/Package.h"

namespace tfaot {

struct BareLayout {
  uint64_t tensors, workspace, blocks, bytes;
};

BareLayout layOutArena(const PackageContents &contents);

} // namespace tfaot
