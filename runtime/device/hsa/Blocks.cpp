#include "runtime/device/hsa/Blocks.h"

#include "runtime/os/Lock.h"

namespace tfaot::runtime::hsa {
namespace {

/// While there is fresh memory, a spare block is taken only if at least half of it would be used.
constexpr size_t maxSlack = 2;

struct Block : HeapObject {
  /// The card that has used it.
  Agent agent{};
  MemoryPool pool{};
  void *address = nullptr;
  size_t bytes = 0;
  bool isTaken = true;
  Block *next = nullptr;
};

constinit Mutex blocksMutex;
constinit Block *firstBlock = nullptr;

/// Takes the smallest spare block whose size is between the bounds, or returns null.
void *takeSpare(Agent agent, MemoryPool pool, size_t minBytes, size_t maxBytes) {
  Lock lock(blocksMutex);
  Block *best = nullptr;
  for (Block *block = firstBlock; block; block = block->next)
    if (block->agent == agent && block->pool == pool && !block->isTaken &&
        block->bytes >= minBytes && block->bytes <= (best ? best->bytes : maxBytes))
      best = block;
  if (!best)
    return nullptr;
  best->isTaken = true;
  return best->address;
}

void *takeFresh(const Api &api, Agent agent, MemoryPool pool, size_t bytes, Error &error) {
  auto block = std::make_unique<Block>();
  if (!block) {
    error.outOfMemory();
    return nullptr;
  }
  if (!check(api.hsa_amd_memory_pool_allocate(pool, bytes, 0, &block->address), "allocate a buffer",
             error))
    return nullptr;
  block->agent = agent;
  block->pool = pool;
  block->bytes = bytes;
  Lock lock(blocksMutex);
  block->next = std::exchange(firstBlock, block.get());
  return block.release()->address;
}

void *takeBlock(const Api &api, Agent agent, MemoryPool pool, size_t bytes, Error &error) {
  void *address = takeSpare(agent, pool, bytes, maxSlack * bytes);
  if (!address)
    address = takeFresh(api, agent, pool, bytes, error);
  return address ? address : takeSpare(agent, pool, bytes, SIZE_MAX);
}

} // namespace

void *takeDeviceBlock(const Api &api, const DeviceInfo &device, size_t bytes, Error &error) {
  return takeBlock(api, device.agent, device.devicePool, bytes, error);
}

void *takeHostBlock(const Api &api, const DeviceInfo &device, size_t bytes, Error &error) {
  void *address = takeBlock(api, device.agent, device.hostPool, bytes, error);
  if (!address || check(api.hsa_amd_agents_allow_access(1, &device.agent, nullptr, address),
                        "share host memory with the device", error))
    return address;
  spareBlock(address);
  return nullptr;
}

void spareBlock(void *address) {
  Lock lock(blocksMutex);
  for (Block *block = firstBlock; block; block = block->next)
    if (block->address == address)
      block->isTaken = false;
}

void freeSpareBlocks(const Api &api, const DeviceInfo &device) {
  if (std::string_view(device.chip).starts_with("gfx8"))
    return;
  Lock lock(blocksMutex);
  for (Block **link = &firstBlock; *link;) {
    if (Block *block = *link; block->agent == device.agent && !block->isTaken) {
      api.hsa_amd_memory_pool_free(block->address);
      *link = block->next;
      delete block;
    } else {
      link = &block->next;
    }
  }
}

} // namespace tfaot::runtime::hsa
