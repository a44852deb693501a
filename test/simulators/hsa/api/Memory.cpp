// Memory pools, who may access their blocks, and copies.

#include "test/simulators/hsa/api/Memory.h"

#include "test/simulators/common/Settings.h"

#include <set>

namespace tfaot::simulator::hsa {
namespace {

struct Pool {
  const Agent &owner;
  hsa_amd_segment_t segment;
  uint32_t flags;
  size_t size;
  size_t used = 0;

  bool allocates() const { return segment == HSA_AMD_SEGMENT_GLOBAL; }
};

struct Allocation {
  Block &block;
  /// Null for what ROCr keeps for itself.
  Pool *pool;
  std::set<const Agent *> allowed;
};

} // namespace

static constexpr size_t poolBytes = size_t{4} << 30;
static constexpr size_t granuleBytes = 4096;

void addPools(const Agent &agent) {
  auto addGlobal = [&](uint32_t flags) {
    all<Pool>().emplace_back(agent, HSA_AMD_SEGMENT_GLOBAL, flags, poolBytes);
  };
  // The pools that a client wants do not come first, so that it has to ask.
  if (agent.chip) {
    all<Pool>().emplace_back(agent, HSA_AMD_SEGMENT_GROUP, 0, maxLocalBytes);
  } else {
    addGlobal(HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED);
    addGlobal(HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED |
              HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT);
  }
  addGlobal(HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED);
}

Block &place(const Agent &agent, std::span<const uint8_t> bytes) {
  DeviceMemory &memory = DeviceMemory::get();
  Block *block = memory.allocate(bytes.size());
  if (!block)
    violation("the machine has no room for %zu bytes", bytes.size());
  std::memcpy(memory.write(block->address, bytes.size()), bytes.data(), bytes.size());
  all<Allocation>().emplace_back(*block, nullptr, std::set{&agent});
  return *block;
}

const Agent *ownerOf(const void *pointer) {
  const Block *block = DeviceMemory::get().find(reinterpret_cast<uint64_t>(pointer));
  for (const Allocation &allocation : all<Allocation>())
    if (&allocation.block == block && allocation.pool)
      return &allocation.pool->owner;
  return nullptr;
}

void accessAs(const Agent &agent) {
  for (Allocation &allocation : all<Allocation>())
    allocation.block.allowed = allocation.allowed.contains(&agent);
}

static Allocation &allocationAt(const void *pointer) {
  for (Allocation &allocation : all<Allocation>())
    if (allocation.pool && allocation.block.address == reinterpret_cast<uint64_t>(pointer))
      return allocation;
  violation("%p is not the start of a live allocation", pointer);
}

} // namespace tfaot::simulator::hsa

using namespace tfaot::simulator;
using namespace tfaot::simulator::hsa;

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*callback)(hsa_amd_memory_pool_t, void *), void *data) {
  Call call;
  const Agent &owner = objectOf<Agent>(agent);
  for (const Pool &pool : all<Pool>())
    if (&pool.owner == &owner)
      if (hsa_status_t status = callback(handleOf<hsa_amd_memory_pool_t>(pool), data))
        return status;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t handle,
                                          hsa_amd_memory_pool_info_t attribute, void *value) {
  Call call;
  const Pool &pool = objectOf<Pool>(handle);
  switch (attribute) {
  case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
    return answer<hsa_amd_segment_t>(value, pool.segment);
  case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
    return answer<uint32_t>(value, pool.flags);
  case HSA_AMD_MEMORY_POOL_INFO_SIZE:
  case HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE:
    return answer<size_t>(value, pool.size);
  case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED:
    return answer<bool>(value, pool.allocates());
  case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
  case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT:
    return answer<size_t>(value, pool.allocates() ? granuleBytes : 0);
  default:
    unknownAttribute(attribute);
  }
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t handle, size_t size, uint32_t flags,
                                          void **pointer) {
  Call call;
  Pool &pool = objectOf<Pool>(handle);
  if (size == 0 || flags != 0 || !pointer)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  if (!pool.allocates() || size > pool.size)
    return HSA_STATUS_ERROR_INVALID_ALLOCATION;
  bool onDevice = pool.owner.chip;
  if (size > pool.size - pool.used || (onDevice && playing(Fault::OutOfMemory)))
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  Block *block = DeviceMemory::get().allocate(size, onDevice ? Placement::Device : Placement::Host);
  if (!block)
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  // The host's writes cannot be tracked, but at least it cannot count on zeros.
  if (!onDevice)
    std::memset(block->bytes, 0xff, size);
  pool.used += size;
  all<Allocation>().emplace_back(*block, &pool, std::set{&pool.owner});
  *pointer = reinterpret_cast<void *>(block->address);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_pool_free(void *pointer) {
  Call call;
  Allocation &allocation = allocationAt(pointer);
  logEvent("free %zu", static_cast<size_t>(allocation.block.size));
  allocation.pool->used -= allocation.block.size;
  DeviceMemory::get().free(allocation.block.address);
  return destroy(allocation);
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t count, const hsa_agent_t *agents,
                                         const uint32_t *flags, const void *pointer) {
  Call call;
  if (count == 0 || !agents || flags || !pointer)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  Allocation &allocation = allocationAt(pointer);
  // The list replaces the one before.
  allocation.allowed = {&allocation.pool->owner};
  for (hsa_agent_t agent : std::span(agents, count))
    allocation.allowed.insert(&objectOf<Agent>(agent));
  return HSA_STATUS_SUCCESS;
}

/// It waits for no queue, and so overtakes every kernel that nobody has waited for.
hsa_status_t hsa_memory_copy(void *destination, const void *source, size_t size) {
  Call call;
  if (!destination || !source)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  if (size == 0)
    return HSA_STATUS_SUCCESS;
  for (Allocation &allocation : all<Allocation>())
    allocation.block.allowed = true;

  const DeviceMemory &memory = DeviceMemory::get();
  auto to = reinterpret_cast<uint64_t>(destination), from = reinterpret_cast<uint64_t>(source);
  auto isOnDevice = [&](uint64_t address) {
    return memory.find(address) && memory.find(address)->placement == Placement::Device;
  };
  if (isOnDevice(to) != isOnDevice(from))
    logEvent("%s %zu", isOnDevice(to) ? "upload" : "download", size);
  logEvent("wait");
  if (isOnDevice(to) && isOnDevice(from))
    memory.copy(to, from, size);
  else
    std::memmove(memory.contains(to) ? memory.write(to, size) : destination,
                 memory.contains(from) ? memory.read(from, size) : source, size);
  return HSA_STATUS_SUCCESS;
}
