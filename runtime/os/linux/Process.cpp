#include "runtime/os/Process.h"

#include <cstdlib>
#include <ctime>
#include <dlfcn.h>

namespace tfaot::runtime::os {

int64_t now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

Path environmentVariable(const char *name) {
  Path value;
  if (const char *found = getenv(name))
    value.assign("%s", found);
  return value;
}

Path cacheFolder() {
  if (Path chosen = environmentVariable("XDG_CACHE_HOME"); *chosen.data() == '/')
    return chosen;
  Path folder = environmentVariable("HOME");
  if (!folder.empty())
    folder.append("/.cache");
  return folder;
}

void *loadLibrary(const char *name, Cause &cause) {
  void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    const char *message = dlerror();
    cause.assign("%s", message ? message : "the loader gives no reason");
  }
  return library;
}

void *findSymbol(void *library, const char *name) {
  // A preloaded library wins, as it would had we linked. Tools such as Oclgrind count on it.
  void *preloaded = dlsym(RTLD_DEFAULT, name);
  return preloaded ? preloaded : dlsym(library, name);
}

} // namespace tfaot::runtime::os
