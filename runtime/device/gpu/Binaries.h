// The program's GPU binaries: their plans, their code, and their names in messages.

#pragma once

#include "runtime/abi/Manifest_generated.h"
#include "runtime/os/Array.h"
#include "runtime/support/Text.h"

namespace tfaot::runtime {

const manifest::Plan &planOf(const manifest::Manifest &manifest, const manifest::GpuBinary &binary);

/// Copies the code, and inflates it if it is deflated.
bool unpackCode(const manifest::GpuBinary &binary, Array<uint8_t> &code, Error &error);

/// As in "sm_86 cubin".
Text<64> nameBinary(const manifest::GpuBinary &binary);

/// Says that the artifact has binaries of `format`, but none for `chip`. Returns false.
bool failForLackOfTarget(const manifest::Manifest &manifest, manifest::BinaryFormat format,
                         const char *chip, Error &error);

} // namespace tfaot::runtime
