#include "runtime/os/Entropy.h"

#include "runtime/os/Process.h"
#include "runtime/os/windows/Wide.h"

namespace tfaot::runtime::os {

uint64_t entropy() {
  // RtlGenRandom is exported under this name. Only models with unseeded ops load its library.
  using Generate = BOOLEAN(WINAPI *)(void *, ULONG);
  Cause unheard;
  void *symbol = findSymbol(loadLibrary("advapi32.dll", unheard), "SystemFunction036");
  uint64_t bits = now();
  if (symbol)
    reinterpret_cast<Generate>(symbol)(&bits, sizeof bits);
  return bits;
}

uint32_t processId() { return GetCurrentProcessId(); }

} // namespace tfaot::runtime::os
