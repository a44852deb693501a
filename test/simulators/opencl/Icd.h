// What the parts of the played OpenCL driver share.

#pragma once

#include "test/simulators/common/Log.h"

#include <CL/cl_icd.h>
#include <string>

namespace tfaot::simulator::opencl {

/// A call that no part adds is a violation.
const cl_icd_dispatch &calls();
void addPlatformCalls(cl_icd_dispatch &table);
void addMemoryCalls(cl_icd_dispatch &table);
void addProgramCalls(cl_icd_dispatch &table);
void addKernelCalls(cl_icd_dispatch &table);

/// The loader finds the driver of an object through its first word.
template <typename Self, typename Handle>
struct Object {
  const cl_icd_dispatch *dispatch = &calls();

  Handle handle() { return reinterpret_cast<Handle>(this); }
  static Self &of(Handle handle) { return *reinterpret_cast<Self *>(handle); }
};

/// The last three arguments of a clGet...Info call.
struct Answer {
  size_t room;
  void *to;
  size_t *size;

  cl_int bytes(const void *from, size_t count) const;
  cl_int text(const std::string &from) const { return bytes(from.c_str(), from.size() + 1); }
  template <typename T>
  cl_int value(const T &from) const {
    return bytes(static_cast<const void *>(&from), sizeof(T));
  }
};

/// Ends a call that creates something.
template <typename Handle>
Handle created(Handle handle, cl_int status, cl_int *statusOut) {
  if (statusOut)
    *statusOut = status;
  return handle;
}

} // namespace tfaot::simulator::opencl
