// The clock, the environment and shared libraries.

#pragma once

#include "runtime/os/Files.h"

namespace tfaot::runtime::os {

/// Nanoseconds on a clock that never goes back.
int64_t now();

/// Empty if the variable is unset.
Path environmentVariable(const char *name);

/// Where the user's programs keep their caches. Empty if there is no such place.
Path cacheFolder();

/// Returns null if it cannot be loaded. It is never unloaded, because drivers leave threads behind.
void *loadLibrary(const char *name, Cause &cause);
void *findSymbol(void *library, const char *name);

} // namespace tfaot::runtime::os
