// The program's GPU binaries, as messages name them.

#pragma once

#include "runtime/abi/Manifest_generated.h"
#include "runtime/support/Text.h"

namespace tfaot::runtime {

/// As in "sm_86 cubin".
Text<64> nameBinary(const manifest::GpuBinary &binary);

/// Says that the artifact has binaries of `format`, but none for `chip`. Returns false.
bool failForLackOfTarget(const manifest::Manifest &manifest, manifest::BinaryFormat format,
                         const char *chip, Error &error);

} // namespace tfaot::runtime
