#include "runtime/session/Pool.h"

#include <bit>
#include <cinttypes>

namespace tfaot::runtime {
namespace {

/// Size classes above this are multiples of a cache line.
constexpr size_t minBlockBytes = 256;
/// Enough for a caller that alternates among several shapes or signatures.
constexpr uint64_t idleRunsBeforeFree = 32;

bool fitsDevice(const Device &device, uint64_t bytes, Error &error) {
  size_t limit = device.getProperties().maxBufferBytes;
  return bytes <= limit ||
         error.fail(TFAOT_ERROR_DEVICE_LIMIT,
                    "a buffer of %" PRIu64 " bytes is needed, but this device can address at most "
                    "%zu in one; use smaller inputs or another device",
                    bytes, limit);
}

} // namespace

tfaot_buffer *allocateBuffer(Device &device, uint64_t bytes, Error &error) {
  return fitsDevice(device, bytes, error) ? device.allocate(bytes) : nullptr;
}

Pool::~Pool() {
  for (const Block &block : blocks)
    device.release(block.buffer);
}

unsigned Pool::classOf(size_t bytes) {
  size_t last = std::max(bytes, minBlockBytes) - 1;
  unsigned shift = std::bit_width(last) - std::bit_width(classesPerDoubling);
  return shift * classesPerDoubling + (last >> shift) % classesPerDoubling;
}

size_t Pool::bytesOf(unsigned sizeClass) {
  size_t steps = classesPerDoubling + sizeClass % classesPerDoubling + 1;
  return steps << (sizeClass / classesPerDoubling);
}

tfaot_buffer *Pool::allocate(uint64_t bytes) {
  if (!fitsDevice(device, bytes, error))
    return nullptr;
  unsigned sizeClass = classOf(bytes);
  if (!firstFree[sizeClass])
    return addBlock(sizeClass);
  Block &block = *lowerBound(firstFree[sizeClass]);
  firstFree[sizeClass] = block.nextFree;
  block.inUse = true;
  block.lastRun = currentRun;
  return block.buffer;
}

void Pool::release(tfaot_buffer *buffer) {
  Block *block = lowerBound(buffer);
  if (block != blocks.end() && block->buffer == buffer && block->inUse && !block->isKept)
    pushFree(*block);
}

void Pool::startRun() {
  for (const Block &block : blocks)
    firstFree[block.sizeClass] = nullptr;
  for (Block &block : blocks)
    if (!block.isKept)
      pushFree(block);
  if (++currentRun % idleRunsBeforeFree == 0)
    trim(currentRun - idleRunsBeforeFree);
}

void Pool::clear() {
  startRun();
  trim(UINT64_MAX);
}

Pool::Block *Pool::lowerBound(tfaot_buffer *buffer) {
  return std::ranges::lower_bound(blocks, buffer, {}, &Block::buffer);
}

tfaot_buffer *Pool::addBlock(unsigned sizeClass) {
  size_t bytes = std::min(bytesOf(sizeClass), device.getProperties().maxBufferBytes);
  tfaot_buffer *buffer = device.allocate(bytes);
  if (!buffer) {
    trim(UINT64_MAX);
    buffer = device.allocate(bytes);
  }
  if (!buffer)
    return nullptr;
  ptrdiff_t position = lowerBound(buffer) - blocks.begin();
  Block added{buffer, nullptr, currentRun, sizeClass, true};
  if (!blocks.push(added)) {
    device.release(buffer);
    error.outOfMemory();
    return nullptr;
  }
  std::copy_backward(blocks.begin() + position, blocks.end() - 1, blocks.end());
  blocks[position] = added;
  return buffer;
}

void Pool::pushFree(Block &block) {
  block.inUse = false;
  block.nextFree = std::exchange(firstFree[block.sizeClass], block.buffer);
}

void Pool::trim(uint64_t run) {
  std::ranges::fill(firstFree, nullptr);
  Block *kept = blocks.begin();
  for (Block &block : blocks) {
    if (!block.inUse && block.lastRun < run) {
      device.release(block.buffer);
      continue;
    }
    if (!block.inUse)
      pushFree(block);
    *kept++ = block;
  }
  blocks.truncate(kept);
}

} // namespace tfaot::runtime
