// Drivers still export these names, with 32-bit sizes and addresses. A caller that looks one up by
// name, and forgets the `_v2` that cuda.h adds, gets a function that cuts its arguments short.

#include "test/simulators/common/Violation.h"

#define LEGACY(name)                                                                               \
  extern "C" [[gnu::visibility("default")]] void name() {                                          \
    tfaot::simulator::violation(#name ": this is the 32-bit function; call " #name "_v2");         \
  }

LEGACY(cuDeviceTotalMem)
LEGACY(cuMemGetInfo)
LEGACY(cuMemAlloc)
LEGACY(cuMemFree)
LEGACY(cuMemcpyHtoD)
LEGACY(cuMemcpyDtoH)
LEGACY(cuMemAllocHost)
LEGACY(cuMemcpyHtoDAsync)
LEGACY(cuMemcpyDtoHAsync)
LEGACY(cuMemcpyDtoD)
LEGACY(cuMemsetD8)
LEGACY(cuMemsetD32)
