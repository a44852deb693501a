// The subset of OpenCL that the runtime uses, loaded at run time. It needs only version 1.1.

#pragma once

#include "runtime/abi/Program.h"
#include "runtime/device/gpu/Library.h"

namespace tfaot::runtime::opencl {

using Status = int32_t;
using Platform = struct PlatformObject *;
using DeviceId = struct DeviceObject *;
using Context = struct ContextObject *;
using Queue = struct QueueObject *;
using Program = struct ProgramObject *;
using Kernel = struct KernelObject *;
using Event = struct EventObject *;
using Memory = tfaot_buffer *;

constexpr Status success = 0;
constexpr uint32_t nonBlocking = 0;
constexpr uint32_t blocking = 1;
constexpr uint64_t profilingQueue = 1 << 1;
constexpr uint64_t readWriteMemory = 1;
constexpr uint64_t cpuDeviceType = 1 << 1;
constexpr uint64_t allDeviceTypes = 0xFFFFFFFF;
constexpr uint64_t correctlyRoundedDivideSqrt = 1 << 7;
constexpr intptr_t contextPlatform = 0x1084;

enum class Query : uint32_t {
  PlatformVersion = 0x0901,
  PlatformName = 0x0902,
  DeviceType = 0x1000,
  DeviceComputeUnits = 0x1002,
  DeviceMaxGroupSize = 0x1004,
  DeviceMaxItemSizes = 0x1005,
  DeviceAddressBits = 0x100D,
  DeviceMaxAllocation = 0x1010,
  DeviceMaxParameterBytes = 0x1017,
  DeviceFloatConfig = 0x101B,
  DeviceGlobalBytes = 0x101F,
  DeviceLocalBytes = 0x1023,
  DeviceIsLittleEndian = 0x1026,
  DeviceIsAvailable = 0x1027,
  DeviceHasCompiler = 0x1028,
  DeviceName = 0x102B,
  DriverVersion = 0x102D,
  DeviceVersion = 0x102F,
  DeviceExtensions = 0x1030,
  DeviceIlVersions = 0x105B,
  MemoryBytes = 0x1102,
  ProgramBinaryBytes = 0x1165,
  ProgramBinaries = 0x1166,
  ProgramBuildLog = 0x1183,
  KernelMaxGroupSize = 0x11B0,
  KernelLocalBytes = 0x11B2,
  CommandStart = 0x1282,
  CommandEnd = 0x1283,
  DeviceSpirVersions = 0x40E0,
};

/// Callbacks and lists of events to wait for are never used, so they are `void *`.
#define TFAOT_OPENCL_FUNCTIONS(X)                                                                  \
  X(clGetPlatformIDs, Status, uint32_t, Platform *, uint32_t *)                                    \
  X(clGetPlatformInfo, Status, Platform, Query, size_t, void *, size_t *)                          \
  X(clGetDeviceIDs, Status, Platform, uint64_t, uint32_t, DeviceId *, uint32_t *)                  \
  X(clGetDeviceInfo, Status, DeviceId, Query, size_t, void *, size_t *)                            \
  X(clCreateContext, Context, const intptr_t *, uint32_t, const DeviceId *, void *, void *,        \
    Status *)                                                                                      \
  X(clReleaseContext, Status, Context)                                                             \
  X(clCreateCommandQueue, Queue, Context, DeviceId, uint64_t, Status *)                            \
  X(clReleaseCommandQueue, Status, Queue)                                                          \
  X(clCreateBuffer, Memory, Context, uint64_t, size_t, void *, Status *)                           \
  X(clGetMemObjectInfo, Status, Memory, Query, size_t, void *, size_t *)                           \
  X(clReleaseMemObject, Status, Memory)                                                            \
  X(clCreateProgramWithSource, Program, Context, uint32_t, const char **, const size_t *,          \
    Status *)                                                                                      \
  X(clCreateProgramWithBinary, Program, Context, uint32_t, const DeviceId *, const size_t *,       \
    const uint8_t **, Status *, Status *)                                                          \
  X(clGetProgramInfo, Status, Program, Query, size_t, void *, size_t *)                            \
  X(clBuildProgram, Status, Program, uint32_t, const DeviceId *, const char *, void *, void *)     \
  X(clGetProgramBuildInfo, Status, Program, DeviceId, Query, size_t, void *, size_t *)             \
  X(clReleaseProgram, Status, Program)                                                             \
  X(clCreateKernel, Kernel, Program, const char *, Status *)                                       \
  X(clGetKernelWorkGroupInfo, Status, Kernel, DeviceId, Query, size_t, void *, size_t *)           \
  X(clSetKernelArg, Status, Kernel, uint32_t, size_t, const void *)                                \
  X(clReleaseKernel, Status, Kernel)                                                               \
  X(clEnqueueReadBuffer, Status, Queue, Memory, uint32_t, size_t, size_t, void *, uint32_t,        \
    void *, Event *)                                                                               \
  X(clEnqueueWriteBuffer, Status, Queue, Memory, uint32_t, size_t, size_t, const void *, uint32_t, \
    void *, Event *)                                                                               \
  X(clEnqueueNDRangeKernel, Status, Queue, Kernel, uint32_t, const size_t *, const size_t *,       \
    const size_t *, uint32_t, void *, Event *)                                                     \
  X(clGetEventProfilingInfo, Status, Event, Query, size_t, void *, size_t *)                       \
  X(clReleaseEvent, Status, Event)                                                                 \
  X(clFlush, Status, Queue)                                                                        \
  X(clFinish, Status, Queue)

using CreateWithIl = Program(TFAOT_DRIVER_CALL *)(Context, const void *, size_t, Status *);

struct Api : Library {
  bool load(Error &error);

  TFAOT_OPENCL_FUNCTIONS(TFAOT_DECLARE_FUNCTION)

  // From versions 1.2 and 2.1, so null in an older loader. A loader that has them passes the call
  // on even to a driver that does not, which then crashes.
  void *(TFAOT_DRIVER_CALL *clGetExtensionFunctionAddressForPlatform)(Platform,
                                                                      const char *) = nullptr;
  CreateWithIl clCreateProgramWithIL = nullptr;
};

/// Fails unless `status` is success. `action` completes "OpenCL could not".
bool check(Status status, const char *action, Error &error);

} // namespace tfaot::runtime::opencl
