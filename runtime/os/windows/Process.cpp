#include "runtime/os/Process.h"

#include "runtime/os/windows/Wide.h"

namespace tfaot::runtime::os {

int64_t now() {
  LARGE_INTEGER ticks;
  LARGE_INTEGER perSecond;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&perSecond);
  return ticks.QuadPart / perSecond.QuadPart * 1'000'000'000 +
         ticks.QuadPart % perSecond.QuadPart * 1'000'000'000 / perSecond.QuadPart;
}

Path environmentVariable(const char *name) {
  WideText value;
  value.fillBy([&](wchar_t *to, DWORD size) {
    return GetEnvironmentVariableW(WideText(name).characters, to, size);
  });
  return value.narrow();
}

Path cacheFolder() { return environmentVariable("LOCALAPPDATA"); }

/// Drivers install into the system's folder. A search would also look in the current one, where
/// anybody may have left a file of that name.
void *loadLibrary(const char *name, Cause &cause) {
  WideText folder;
  folder.fillBy(GetSystemDirectoryW);
  Path path;
  path.assign(R"(%s\%s)", folder.narrow().data(), name);
  // A damaged driver must not open a dialog box.
  DWORD mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);
  HMODULE library =
      LoadLibraryExW(WideText(path.data()).characters, nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
  if (!library)
    cause.assign("%s: %s", path.data(), fileError().data());
  SetThreadErrorMode(mode, nullptr);
  return library;
}

void *findSymbol(void *library, const char *name) {
  return reinterpret_cast<void *>(GetProcAddress(static_cast<HMODULE>(library), name));
}

} // namespace tfaot::runtime::os
