#include "test/simulators/opencl/Icd.h"

#include "test/simulators/common/Violation.h"

#include <array>
#include <bit>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace tfaot::simulator::opencl {

static void missingCall() { violation("an OpenCL call that this driver does not have"); }

const cl_icd_dispatch &calls() {
  static const cl_icd_dispatch whole = [] {
    std::array<void (*)(), sizeof(cl_icd_dispatch) / sizeof(void *)> missing{};
    missing.fill(missingCall);
    auto table = std::bit_cast<cl_icd_dispatch>(missing);
    addPlatformCalls(table);
    addMemoryCalls(table);
    addProgramCalls(table);
    addKernelCalls(table);
    return table;
  }();
  return whole;
}

cl_int Answer::bytes(const void *from, size_t count) const {
  if (to && room < count)
    return CL_INVALID_VALUE;
  if (to)
    std::memcpy(to, from, count);
  if (size)
    *size = count;
  return CL_SUCCESS;
}

void logEvent(const char *format, ...) {
  static const char *path = std::getenv("TFAOT_SIMULATE_LOG");
  if (!path)
    return;
  static std::FILE *file = std::fopen(path, "w");
  if (!file)
    violation("cannot write the log '%s'", path);
  va_list arguments;
  va_start(arguments, format);
  std::vfprintf(file, format, arguments);
  va_end(arguments);
  std::fputc('\n', file);
  std::fflush(file);
}

} // namespace tfaot::simulator::opencl
