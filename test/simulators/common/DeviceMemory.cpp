#include "test/simulators/common/DeviceMemory.h"

#include "test/simulators/common/Settings.h"
#include "test/simulators/common/Violation.h"

#include <algorithm>
#include <csignal>
#include <sys/mman.h>

namespace tfaot::simulator {

/// Zeroed pages that cost nothing until they are touched, or null.
static uint8_t *map(uint64_t size, int protection = PROT_READ | PROT_WRITE) {
  void *pages = mmap(nullptr, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return pages == MAP_FAILED ? nullptr : static_cast<uint8_t *>(pages);
}

static struct sigaction earlierHandler;

static void onSegmentationFault(int signal, siginfo_t *info, void *context) {
  auto address = reinterpret_cast<uint64_t>(info->si_addr);
  if (DeviceMemory::get().contains(address))
    violation("host dereference of device memory at %#lx", address);
  // Not ours. The access is retried on return, and faults into the earlier handler.
  sigaction(SIGSEGV, &earlierHandler, nullptr);
}

DeviceMemory &DeviceMemory::get() {
  // Never destroyed, since a driver may be called while the process exits.
  static auto *memory = new DeviceMemory;
  return *memory;
}

DeviceMemory::DeviceMemory()
    : base(reinterpret_cast<uint64_t>(map(rangeSize, PROT_NONE))),
      blockOfPage(reinterpret_cast<Block **>(map(rangeSize / pageSize * sizeof(void *)))) {
  if (!base || !blockOfPage)
    violation("cannot reserve %lu GiB of addresses for device memory", rangeSize >> 30);
  struct sigaction handler = {};
  handler.sa_sigaction = onSegmentationFault;
  handler.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &handler, &earlierHandler);
}

Block *DeviceMemory::allocate(uint64_t size, Placement placement) {
  std::scoped_lock lock(mutex);
  // The rest of the last page and one more are the gap.
  uint64_t pages = size / pageSize + 2;
  if (pages > rangeSize / pageSize - nextPage)
    return nullptr;
  uint8_t *storage = map(2 * size);
  if (!storage)
    return nullptr;

  Block &block = blocks.emplace_back(Block{.address = base + nextPage * pageSize,
                                           .size = size,
                                           .placement = placement,
                                           .bytes = storage + size,
                                           .written = storage,
                                           .allowed = placement == Placement::Device});
  if (placement == Placement::Host) {
    block.bytes = reinterpret_cast<uint8_t *>(block.address);
    mprotect(block.bytes, size, PROT_READ | PROT_WRITE);
  }
  // A sample reads what the groups that it left out would have written.
  if (placement == Placement::Host || isSampling())
    std::memset(block.written, 1, size);
  // Beside zeros, its own results would look like the edge of a sparse image to a convolution.
  if (placement != Placement::Host && isSampling())
    std::fill_n(reinterpret_cast<float *>(block.bytes), size / sizeof(float), 0.5F);
  std::fill_n(blockOfPage + nextPage, pages, &block);
  nextPage += pages;
  return &block;
}

void DeviceMemory::free(uint64_t address) {
  std::scoped_lock lock(mutex);
  Block *block = find(address);
  if (!block || block->address != address || block->freed)
    violation("free of %#lx, which is not the start of a live block", address);
  block->freed = true;
  block->allowed = false;
  munmap(block->written, 2 * block->size);
  if (block->placement == Placement::Host)
    mprotect(block->bytes, block->size, PROT_NONE);
}

void DeviceMemory::copy(uint64_t to, uint64_t from, uint64_t size) const {
  const Block &source = check("read", from, size, 1);
  const Block &target = check("write", to, size, 1);
  if (to < from + size && from < to + size)
    violation("copy of %lu bytes between overlapping ranges", size);
  std::memcpy(target.bytes + (to - target.address), source.bytes + (from - source.address), size);
  std::memcpy(target.written + (to - target.address), source.written + (from - source.address),
              size);
}

void DeviceMemory::reportAccess(const char *access, uint64_t address, uint64_t size,
                                uint64_t alignment) const {
  const Block *block = find(address);
  if (!block)
    violation("out-of-bounds %s of %lu bytes at %#lx, which is in no block", access, size, address);
  if (block->freed)
    violation("%s of freed memory at %#lx", access, address);
  if (!block->allowed)
    violation("%s at %#lx, in memory that the agent was not allowed", access, address);
  if (address & (alignment - 1))
    violation("misaligned %s of %lu bytes at %#lx", access, size, address);
  violation("out-of-bounds %s of %lu bytes at offset %lu of a block of %lu", access, size,
            address - block->address, block->size);
}

void DeviceMemory::reportUnwritten(const Block &block, uint64_t offset, uint64_t size) {
  const uint8_t *first = std::find(block.written + offset, block.written + offset + size, 0);
  violation("read of memory never written, at offset %td of a block of %lu", first - block.written,
            block.size);
}

} // namespace tfaot::simulator
