// Sub-allocates buffers from a few large ones, since a driver may allow only 4,096 allocations.

#pragma once

#include "runtime/device/vulkan/Context.h"

namespace tfaot::runtime::vulkan {

struct Region;

/// One allocation, with a buffer over all of it.
struct Chunk : HeapObject {
  VkDeviceMemory memory = VK_NULL_HANDLE;
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize bytes = 0;
  /// Null unless the host can reach it.
  char *mapped = nullptr;
  /// Whether the host reads it at full speed.
  bool isCached = false;
  /// By offset.
  Array<std::unique_ptr<Region>> regions;
};

struct Region : HeapObject {
  char *mapped() const { return chunk->mapped ? chunk->mapped + offset : nullptr; }
  VkDescriptorBufferInfo range(VkDeviceSize start, VkDeviceSize size) const {
    return {chunk->buffer, offset + start, size};
  }

  Chunk *chunk;
  VkDeviceSize offset, bytes;
};

class Heap {
public:
  /// `wishes` are the sets of properties that its memory may have, best first.
  Heap(const Context &context, std::span<const VkMemoryPropertyFlags> wishes)
      : context(context), wishes(wishes) {}
  Heap(const Heap &) = delete;
  ~Heap();

  /// A new chunk has `chunkBytes` if the device has room. Returns null after saying why not.
  Region *allocate(VkDeviceSize bytes, VkDeviceSize chunkBytes);
  /// The device must be idle. Returns whether a chunk went with the region.
  bool release(Region *region);
  /// The bytes at a host address within one of the regions.
  VkDescriptorBufferInfo rangeAt(const void *address, VkDeviceSize bytes) const;

private:
  Region *place(Chunk &chunk, VkDeviceSize bytes) const;
  Chunk *addChunk(VkDeviceSize bytes);
  bool bindMemory(Chunk &chunk) const;
  void destroy(const Chunk &chunk) const;

  const Context &context;
  std::span<const VkMemoryPropertyFlags> wishes;
  Array<std::unique_ptr<Chunk>> chunks;
};

/// The most that Vulkan may demand of a binding's offset.
constexpr VkDeviceSize regionAlignment = 256;

constexpr VkDeviceSize alignUp(VkDeviceSize bytes, VkDeviceSize powerOfTwo) {
  return (bytes + powerOfTwo - 1) & ~(powerOfTwo - 1);
}

} // namespace tfaot::runtime::vulkan
