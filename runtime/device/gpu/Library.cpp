#include "runtime/device/gpu/Library.h"

#include "runtime/os/Drivers.h"

#include <algorithm>

namespace tfaot::runtime {

bool Library::open(const char *libraryName, const char *advice, Error &error,
                   std::span<const char *const> prefixes) {
  name = libraryName;
  isInstalled = false;
  os::Cause cause;
  auto loads = [&](const char *path) {
    handle = os::loadLibrary(path, cause);
    // Report the first file that exists and fails to load.
    if (!handle && !isInstalled && os::isLibraryPresent(path, cause)) {
      isInstalled = true;
      error.fail(TFAOT_ERROR_DEVICE, "%s is there, but does not load: %s", name, cause.data());
    }
    isInstalled |= handle != nullptr;
    return handle != nullptr;
  };
  if (loads(name))
    return true;
  if (!isInstalled)
    error.fail(TFAOT_ERROR_DEVICE, "%s; %s", cause.data(), advice);
  return std::ranges::any_of(prefixes, [&](const char *prefix) {
    os::Path path;
    path.assign("%s/lib/%s", prefix, name);
    return *prefix && loads(path.data());
  });
}

} // namespace tfaot::runtime
