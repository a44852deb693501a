// The subset of CUDA's driver API that the runtime uses, under names that driver 470 has.

#pragma once

#include "runtime/abi/Program.h"
#include "runtime/device/gpu/Library.h"

namespace tfaot::runtime::cuda {

using Status = int32_t;
using DeviceId = int32_t;
using Context = struct ContextObject *;
using Module = struct ModuleObject *;
using Function = struct FunctionObject *;
using Stream = struct StreamObject *;
using Event = struct EventObject *;
using Graph = struct GraphObject *;
using GraphNode = struct GraphNodeObject *;
using GraphExec = struct GraphExecObject *;
/// An address on the device, which is as wide as the host's.
using Memory = tfaot_buffer *;

constexpr Status success = 0;
constexpr Status outOfMemory = 2;
constexpr StreamObject *defaultStream = nullptr;

enum class Attribute : uint32_t {
  MaxGridX = 5,
  Multiprocessors = 16,
  HasWatchdog = 17,
  CapabilityMajor = 75,
  CapabilityMinor = 76
};
enum class JitOption : uint32_t { ErrorLog = 5, ErrorLogBytes = 6 };

/// The first version of CUDA_KERNEL_NODE_PARAMS, which cuGraphAddKernelNode without _v2 takes.
struct KernelNode {
  Function function;
  uint32_t grid[3];
  uint32_t group[3];
  uint32_t sharedBytes = 0;
  const void **arguments;
  void **extra = nullptr;
};
static_assert(sizeof(KernelNode) == 56);

/// The copies and allocations without _v2 take 32-bit sizes.
#define TFAOT_CUDA_FUNCTIONS(X)                                                                    \
  X(cuInit, Status, uint32_t)                                                                      \
  X(cuDriverGetVersion, Status, int32_t *)                                                         \
  X(cuDeviceGetCount, Status, int32_t *)                                                           \
  X(cuDeviceGet, Status, DeviceId *, int32_t)                                                      \
  X(cuDeviceGetName, Status, char *, int32_t, DeviceId)                                            \
  X(cuDeviceGetAttribute, Status, int32_t *, Attribute, DeviceId)                                  \
  X(cuDevicePrimaryCtxRetain, Status, Context *, DeviceId)                                         \
  X(cuDevicePrimaryCtxRelease, Status, DeviceId)                                                   \
  X(cuCtxPushCurrent_v2, Status, Context)                                                          \
  X(cuCtxPopCurrent_v2, Status, Context *)                                                         \
  X(cuCtxSynchronize, Status)                                                                      \
  X(cuModuleLoadDataEx, Status, Module *, const void *, uint32_t, JitOption *, uintptr_t *)        \
  X(cuModuleGetFunction, Status, Function *, Module, const char *)                                 \
  X(cuModuleUnload, Status, Module)                                                                \
  X(cuMemAlloc_v2, Status, Memory *, size_t)                                                       \
  X(cuMemFree_v2, Status, Memory)                                                                  \
  X(cuMemcpyHtoD_v2, Status, Memory, const void *, size_t)                                         \
  X(cuMemcpyDtoH_v2, Status, void *, uintptr_t, size_t)                                            \
  X(cuMemAllocHost_v2, Status, void **, size_t)                                                    \
  X(cuMemFreeHost, Status, void *)                                                                 \
  X(cuMemcpyHtoDAsync_v2, Status, Memory, const void *, size_t, Stream)                            \
  X(cuMemcpyDtoHAsync_v2, Status, void *, uintptr_t, size_t, Stream)                               \
  X(cuEventCreate, Status, Event *, uint32_t)                                                      \
  X(cuEventRecord, Status, Event, Stream)                                                          \
  X(cuEventElapsedTime, Status, float *, Event, Event)                                             \
  X(cuEventDestroy_v2, Status, Event)                                                              \
  X(cuLaunchKernel, Status, Function, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t,  \
    uint32_t, Stream, const void **, void **)

/// A driver before 470 lacks some of these, and does without graphs.
#define TFAOT_CUDA_GRAPH_FUNCTIONS(X)                                                              \
  X(cuGraphCreate, Status, Graph *, uint32_t)                                                      \
  X(cuGraphAddKernelNode, Status, GraphNode *, Graph, const GraphNode *, size_t,                   \
    const KernelNode *)                                                                            \
  X(cuGraphInstantiateWithFlags, Status, GraphExec *, Graph, uint64_t)                             \
  X(cuGraphDestroy, Status, Graph)                                                                 \
  X(cuGraphLaunch, Status, GraphExec, Stream)                                                      \
  X(cuGraphExecDestroy, Status, GraphExec)

struct Api : Library {
  bool load(Error &error);

  // NOLINTNEXTLINE(readability-identifier-naming): the names are the driver's.
  TFAOT_CUDA_FUNCTIONS(TFAOT_DECLARE_FUNCTION)

  bool hasGraphs = false;
  TFAOT_CUDA_GRAPH_FUNCTIONS(TFAOT_DECLARE_FUNCTION)
};

/// Fails unless `status` is success. `action` completes "CUDA could not".
bool check(Status status, const char *action, Error &error);

} // namespace tfaot::runtime::cuda
