// The subset of ROCr, AMD's HSA runtime, that the runtime uses.

#pragma once

#include "runtime/device/gpu/Library.h"

namespace tfaot::runtime::hsa {

using Status = int32_t;
// ROCr passes each of these as a struct of one 64-bit word, and 0 is none.
enum class Agent : uint64_t {};
enum class MemoryPool : uint64_t {};
enum class Signal : uint64_t {};
enum class Reader : uint64_t {};
enum class Executable : uint64_t {};
enum class Symbol : uint64_t {};

constexpr Status success = 0;
constexpr Status memoryFault = 43;
constexpr Status genericError = 0x1000;
constexpr Status outOfResources = 0x1008;
constexpr Status invalidCodeObject = 0x1010;
constexpr Status hardwareException = 0x1016;

constexpr uint32_t cpuAgent = 0;
constexpr uint32_t gpuAgent = 1;
constexpr uint32_t globalSegment = 0;
constexpr uint32_t kernargFlag = 1;
constexpr uint32_t coarseGrainedFlag = 4;
constexpr uint32_t defaultRounding = 0;
constexpr uint32_t singleProducer = 1;
constexpr uint32_t lessThan = 2;
constexpr uint32_t blockedWait = 0;
/// The size of an agent's names.
constexpr size_t nameBytes = 64;

enum class AgentQuery : uint32_t {
  Name = 0,
  Profile = 4,
  MinQueueSize = 13,
  MaxQueueSize = 14,
  Type = 17,
  ProductName = 0xA009,
};
enum class SystemQuery : uint32_t { TicksPerSecond = 3 };
enum class PoolQuery : uint32_t { Segment = 0, Flags = 1, CanAllocate = 5 };
enum class SymbolQuery : uint32_t {
  KernargBytes = 11,
  GroupBytes = 13,
  PrivateBytes = 14,
  KernelObject = 22,
};

/// An AQL kernel dispatch packet.
struct Packet {
  /// The header and the number of dimensions. Writing it hands the packet to the GPU.
  uint32_t headerAndSetup = 0;
  uint16_t groupSize[3] = {1, 1, 1};
  uint16_t reserved0 = 0;
  /// In work-items.
  uint32_t gridSize[3] = {1, 1, 1};
  uint32_t privateBytes = 0;
  uint32_t groupBytes = 0;
  uint64_t kernelObject = 0;
  void *kernarg = nullptr;
  uint64_t reserved1 = 0;
  Signal completion{};
};
static_assert(sizeof(Packet) == 64);

/// An AQL barrier-AND packet, which holds the queue up until its signals are 0.
struct BarrierPacket {
  uint32_t header = 0;
  uint32_t reserved0 = 0;
  Signal dependencies[5] = {};
  uint64_t reserved1 = 0;
  Signal completion{};
};

/// In ticks of the system's clock.
struct DispatchTime {
  uint64_t start = 0;
  uint64_t end = 0;
};

/// A user-mode queue.
struct Ring {
  uint32_t type;
  uint32_t features;
  Packet *packets;
  Signal doorbell;
  uint32_t size;
};

enum class EventType : uint32_t { MemoryFault, HardwareException };

/// The start of a system event. Only those of the types above name an agent.
struct Event {
  EventType type;
  Agent agent;
};

using AgentVisitor = Status (*)(Agent, void *);
using PoolVisitor = Status (*)(MemoryPool, void *);
using QueueErrorHandler = void (*)(Status, Ring *, void *);
using EventHandler = Status (*)(const Event *, void *);

#define TFAOT_HSA_FUNCTIONS(X)                                                                     \
  X(hsa_init, Status)                                                                              \
  X(hsa_system_get_info, Status, SystemQuery, void *)                                              \
  X(hsa_iterate_agents, Status, AgentVisitor, void *)                                              \
  X(hsa_agent_get_info, Status, Agent, AgentQuery, void *)                                         \
  X(hsa_amd_agent_iterate_memory_pools, Status, Agent, PoolVisitor, void *)                        \
  X(hsa_amd_memory_pool_get_info, Status, MemoryPool, PoolQuery, void *)                           \
  X(hsa_amd_memory_pool_allocate, Status, MemoryPool, size_t, uint32_t, void **)                   \
  X(hsa_amd_memory_pool_free, Status, void *)                                                      \
  X(hsa_amd_agents_allow_access, Status, uint32_t, const Agent *, const uint32_t *, const void *)  \
  X(hsa_amd_register_system_event_handler, Status, EventHandler, void *)                           \
  X(hsa_memory_copy, Status, void *, const void *, size_t)                                         \
  X(hsa_amd_memory_async_copy, Status, void *, Agent, const void *, Agent, size_t, uint32_t,       \
    const Signal *, Signal)                                                                        \
  X(hsa_amd_profiling_set_profiler_enabled, Status, Ring *, int32_t)                               \
  X(hsa_amd_profiling_get_dispatch_time, Status, Agent, Signal, DispatchTime *)                    \
  X(hsa_code_object_reader_create_from_memory, Status, const void *, size_t, Reader *)             \
  X(hsa_code_object_reader_destroy, Status, Reader)                                                \
  X(hsa_executable_create_alt, Status, uint32_t, uint32_t, const char *, Executable *)             \
  X(hsa_executable_load_agent_code_object, Status, Executable, Agent, Reader, const char *,        \
    void *)                                                                                        \
  X(hsa_executable_freeze, Status, Executable, const char *)                                       \
  X(hsa_executable_get_symbol_by_name, Status, Executable, const char *, const Agent *, Symbol *)  \
  X(hsa_executable_symbol_get_info, Status, Symbol, SymbolQuery, void *)                           \
  X(hsa_executable_destroy, Status, Executable)                                                    \
  X(hsa_queue_create, Status, Agent, uint32_t, uint32_t, QueueErrorHandler, void *, uint32_t,      \
    uint32_t, Ring **)                                                                             \
  X(hsa_queue_destroy, Status, Ring *)                                                             \
  X(hsa_queue_load_read_index_scacquire, uint64_t, const Ring *)                                   \
  X(hsa_queue_load_write_index_relaxed, uint64_t, const Ring *)                                    \
  X(hsa_queue_store_write_index_screlease, void, const Ring *, uint64_t)                           \
  X(hsa_signal_create, Status, int64_t, uint32_t, const Agent *, Signal *)                         \
  X(hsa_signal_destroy, Status, Signal)                                                            \
  X(hsa_signal_store_screlease, void, Signal, int64_t)                                             \
  X(hsa_signal_wait_scacquire, int64_t, Signal, uint32_t, int64_t, uint64_t, uint32_t)

struct Api : Library {
  bool load(Error &error);

  // NOLINTNEXTLINE(readability-identifier-naming): the names are the driver's.
  TFAOT_HSA_FUNCTIONS(TFAOT_DECLARE_FUNCTION)
};

/// Fails unless `status` is success. `action` completes "ROCr could not".
bool check(Status status, const char *action, Error &error);

} // namespace tfaot::runtime::hsa
