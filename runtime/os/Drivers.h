// What loading a GPU's driver takes, beyond loading a library.

#pragma once

#include "runtime/os/Files.h"

namespace tfaot::runtime::os {

/// Whether a library that `loadLibrary` failed on, for `cause`, is there all the same.
bool isLibraryPresent(const char *name, const Cause &cause);

/// Loads the drivers that the OpenCL loader will, in such a way that each keeps to its own LLVM.
/// `loaderFunction` is any function of that loader. Fails where a driver would crash.
bool isolateOpenClDrivers(const void *loaderFunction, Error &error);

/// The same for Mesa's Vulkan drivers.
bool isolateVulkanDrivers(Error &error);

/// Gives a driver's environment variable a value, unless it has one.
void setDriverDefault(const char *variable, const char *value);

} // namespace tfaot::runtime::os
