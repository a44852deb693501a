// What the handles of the played driver point to.

#pragma once

#include "test/simulators/opencl/Icd.h"

#include <cstdint>
#include <map>

namespace tfaot::simulator::opencl {

struct Device : Object<Device, cl_device_id> {
  /// Else it is the processor, under a PoCL that can compile nothing.
  bool isGpu = false;
};

struct Context : Object<Context, cl_context> {
  bool isGpu = false;
};

/// It has no clock, like Rusticl 22: every time of a command is 0.
struct Event : Object<Event, cl_event> {};

struct Buffer : Object<Buffer, cl_mem> {
  size_t bytes = 0;
  /// Null until its first use.
  cl_mem real = nullptr;

  /// Returns null unless `handle` is that of a live buffer.
  static Buffer *find(cl_mem handle);
  /// Finds the memory that was promised, or fails.
  cl_int commit();
};

struct Program : Object<Program, cl_program> {
  enum class Format : uint8_t { Source, Spir, Native };

  bool isGpu = false;
  Format format = Format::Source;
  std::string code;
  std::string log;
  bool isBuilt = false;
  /// Null if it has no kernels.
  cl_program real = nullptr;
};

struct Kernel : Object<Kernel, cl_kernel> {
  struct Argument {
    /// On the device.
    size_t bytes = 0;
    cl_mem buffer = nullptr;
  };

  std::string name;
  std::map<cl_uint, Argument> arguments;
  cl_kernel real = nullptr;
};

/// Nothing is retained, so the first release is the last.
template <typename Self, typename Handle>
cl_int destroy(Handle handle) {
  delete &Self::of(handle);
  return CL_SUCCESS;
}

/// Makes the copies that did not block. They wait until another command has to follow them.
cl_int makeQueuedCopies();

cl_program createProgramWithIl(cl_context context, const void *code, size_t bytes, cl_int *status);

} // namespace tfaot::simulator::opencl
