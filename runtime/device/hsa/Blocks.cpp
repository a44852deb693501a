#include "runtime/device/hsa/Blocks.h"

#include <atomic>

namespace tfaot::runtime::hsa {
namespace {

/// While there is fresh memory, a spare block is taken only if at least half of it would be used.
constexpr size_t maxSlack = 2;

struct Block : HeapObject {
  MemoryPool pool{};
  void *address = nullptr;
  size_t bytes = 0;
  std::atomic<bool> isTaken = true;
  Block *next = nullptr;
};

/// The list only grows, at its head, so threads need no lock to walk it.
constinit std::atomic<Block *> firstBlock = nullptr;

/// Takes the smallest spare block whose size is between the bounds, or returns null.
void *takeSpare(MemoryPool pool, size_t leastBytes, size_t mostBytes) {
  while (true) {
    Block *best = nullptr;
    for (Block *block = firstBlock; block; block = block->next)
      if (block->pool == pool && !block->isTaken && block->bytes >= leastBytes &&
          block->bytes <= (best ? best->bytes : mostBytes))
        best = block;
    if (!best)
      return nullptr;
    if (!best->isTaken.exchange(true))
      return best->address;
  }
}

void *takeFresh(const Api &api, MemoryPool pool, size_t bytes, Error &error) {
  auto block = std::make_unique<Block>();
  if (!block) {
    error.outOfMemory();
    return nullptr;
  }
  if (!check(api.hsa_amd_memory_pool_allocate(pool, bytes, 0, &block->address), "allocate a buffer",
             error))
    return nullptr;
  block->pool = pool;
  block->bytes = bytes;
  while (!firstBlock.compare_exchange_weak(block->next, block.get())) {
  }
  return block.release()->address;
}

void *takeBlock(const Api &api, MemoryPool pool, size_t bytes, Error &error) {
  void *address = takeSpare(pool, bytes, maxSlack * bytes);
  if (!address)
    address = takeFresh(api, pool, bytes, error);
  return address ? address : takeSpare(pool, bytes, SIZE_MAX);
}

} // namespace

void *takeDeviceBlock(const Api &api, const DeviceInfo &device, size_t bytes, Error &error) {
  return takeBlock(api, device.devicePool, bytes, error);
}

void *takeHostBlock(const Api &api, const DeviceInfo &device, size_t bytes, Error &error) {
  void *address = takeBlock(api, device.hostPool, bytes, error);
  // A spare block may have served another card.
  if (!address || check(api.hsa_amd_agents_allow_access(1, &device.agent, nullptr, address),
                        "share host memory with the device", error))
    return address;
  spareBlock(address);
  return nullptr;
}

void spareBlock(void *address) {
  for (Block *block = firstBlock; block; block = block->next)
    if (block->address == address)
      block->isTaken = false;
}

} // namespace tfaot::runtime::hsa
