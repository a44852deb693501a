// The clock, the environment and shared libraries.

#pragma once

#include <cstdint>

namespace tfaot::runtime::os {

/// Nanoseconds on a clock that never goes back.
int64_t now();

/// Returns null if the variable is unset or empty.
const char *environmentVariable(const char *name);

/// Returns null if it cannot be loaded. It is never unloaded, because drivers leave threads behind.
void *loadLibrary(const char *name);
void *findSymbol(void *library, const char *name);
/// Why the last library could not be loaded.
const char *libraryError();

} // namespace tfaot::runtime::os
