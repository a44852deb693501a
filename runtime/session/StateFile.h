// The file that a state is saved in. It is the same whatever device made it.

#pragma once

#include "runtime/abi/Manifest_generated.h"
#include "runtime/os/Array.h"
#include "runtime/support/Text.h"

namespace tfaot::runtime {

/// On failure, whatever was at `path` is untouched.
bool writeStateFile(const char *path, const manifest::Manifest &manifest, const Array<char> &image,
                    Error &error);

/// Refuses a file that is damaged, or is of another model.
bool readStateFile(const char *path, const manifest::Manifest &manifest, Array<char> &image,
                   Error &error);

} // namespace tfaot::runtime
