#include "runtime/device/gpu/Staging.h"

#include <bit>
#include <cstring>

namespace tfaot::runtime {

/// Pinning memory is slow, so small pieces share a block.
constexpr size_t minStagingBytes = size_t{1} << 20;
/// Pinned memory cannot be swapped out. A larger copy is synchronous, since the wait is then
/// negligible.
constexpr size_t maxTotalBytes = size_t{256} << 20;
/// Copy engines are fastest between addresses that are aligned alike, and buffers have this.
constexpr size_t pieceAlignment = 256;

void *Staging::take(size_t bytes) {
  if (bytes > maxTotalBytes)
    return nullptr;
  bytes = (bytes + pieceAlignment - 1) / pieceAlignment * pieceAlignment;
  for (Block &block : blocks)
    if (bytes <= block.bytes - block.used)
      return block.memory + std::exchange(block.used, block.used + bytes);

  // Powers of two, so that inputs which keep growing leave few blocks behind.
  size_t blockBytes = std::bit_ceil(std::max(bytes, minStagingBytes));
  if (blockBytes > maxTotalBytes - totalBytes || !blocks.reserve(blocks.size() + 1))
    return nullptr;
  char *memory = static_cast<char *>(source.allocateStaging(blockBytes));
  if (!memory || !blocks.push({memory, blockBytes, bytes}))
    return nullptr;
  totalBytes += blockBytes;
  return memory;
}

void Staging::deliver() {
  for (auto [to, piece, bytes] : promises)
    memcpy(to, piece, bytes);
  promises.clear();
  for (Block &block : blocks)
    block.used = 0;
}

void Staging::releaseBlocks() {
  for (const Block &block : blocks)
    source.releaseStaging(block.memory);
  blocks.clear();
  totalBytes = 0;
}

} // namespace tfaot::runtime
