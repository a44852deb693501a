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

const char *environmentVariable(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : nullptr;
}

void *loadLibrary(const char *name) { return dlopen(name, RTLD_NOW | RTLD_LOCAL); }

void *findSymbol(void *library, const char *name) {
  // A preloaded library wins, as it would had we linked. Tools such as Oclgrind count on it.
  void *preloaded = dlsym(RTLD_DEFAULT, name);
  return preloaded ? preloaded : dlsym(library, name);
}

const char *libraryError() {
  const char *message = dlerror();
  return message ? message : "the loader gives no reason";
}

} // namespace tfaot::runtime::os
