#include "test/simulators/opencl/Icd.h"

#include "test/simulators/common/Violation.h"

#include <array>
#include <bit>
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

} // namespace tfaot::simulator::opencl
