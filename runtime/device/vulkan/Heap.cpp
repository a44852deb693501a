#include "runtime/device/vulkan/Heap.h"

namespace tfaot::runtime::vulkan {

/// Memory with any other property needs a feature.
constexpr VkMemoryPropertyFlags plainProperties =
    VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
    VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

template <typename T>
static void erase(Array<std::unique_ptr<T>> &owners, const T *object) {
  owners.truncate(std::remove_if(owners.begin(), owners.end(),
                                 [&](const auto &owner) { return owner.get() == object; }));
}

Heap::~Heap() {
  for (const auto &chunk : chunks)
    destroy(*chunk);
}

Region *Heap::allocate(VkDeviceSize bytes, VkDeviceSize chunkBytes) {
  bytes = alignUp(std::max<VkDeviceSize>(bytes, 1), regionAlignment);
  for (const auto &chunk : chunks)
    if (Region *region = place(*chunk, bytes))
      return region;
  Chunk *chunk = chunkBytes > bytes ? addChunk(chunkBytes) : nullptr;
  if (!chunk)
    chunk = addChunk(bytes);
  if (!chunk)
    return nullptr;
  Region *region = place(*chunk, bytes);
  if (!region)
    context.error.outOfMemory();
  return region;
}

/// Takes the last gap that is large enough, which is mostly the one at the end.
Region *Heap::place(Chunk &chunk, VkDeviceSize bytes) const {
  auto &regions = chunk.regions;
  for (size_t next = regions.size() + 1; next-- > 0;) {
    VkDeviceSize start = next > 0 ? regions[next - 1]->offset + regions[next - 1]->bytes : 0;
    if (bytes > (next < regions.size() ? regions[next]->offset : chunk.bytes) - start)
      continue;
    auto region = std::make_unique<Region>(Region{{}, &chunk, start, bytes});
    if (!region || !regions.push(std::move(region)))
      return nullptr;
    return std::rotate(regions.begin() + next, regions.end() - 1, regions.end())[-1].get();
  }
  return nullptr;
}

bool Heap::release(Region *region) {
  Chunk *chunk = region->chunk;
  erase(chunk->regions, region);
  if (!chunk->regions.empty())
    return false;
  destroy(*chunk);
  erase(chunks, chunk);
  return true;
}

VkDescriptorBufferInfo Heap::rangeAt(const void *address, VkDeviceSize bytes) const {
  auto offsetIn = [&](const auto &chunk) {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(chunk->mapped);
  };
  const auto &chunk = *std::ranges::find_if(
      chunks, [&](const auto &other) { return offsetIn(other) < other->bytes; });
  return {chunk->buffer, offsetIn(chunk), bytes};
}

Chunk *Heap::addChunk(VkDeviceSize bytes) {
  auto chunk = std::make_unique<Chunk>();
  if (!chunk || !chunks.reserve(chunks.size() + 1)) {
    context.error.outOfMemory();
    return nullptr;
  }
  chunk->bytes = bytes;
  const VkBufferCreateInfo buffer{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = bytes,
                                  .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                           VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                           VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  if (!context.create(context.vkCreateBuffer, buffer, chunk->buffer, "allocate a buffer") ||
      !bindMemory(*chunk)) {
    destroy(*chunk);
    return nullptr;
  }
  return chunks.push(std::move(chunk)) ? chunks.end()[-1].get() : nullptr;
}

bool Heap::bindMemory(Chunk &chunk) const {
  VkMemoryRequirements needs{};
  context.vkGetBufferMemoryRequirements(context.device, chunk.buffer, &needs);
  VkPhysicalDeviceMemoryProperties memory{};
  context.vkGetPhysicalDeviceMemoryProperties(context.info.id, &memory);
  for (VkMemoryPropertyFlags wish : wishes)
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      auto [properties, heap] = memory.memoryTypes[type];
      const VkMemoryAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                            .allocationSize = needs.size,
                                            .memoryTypeIndex = type};
      if (!(needs.memoryTypeBits >> type & 1) || (properties & wish) != wish ||
          (properties & ~plainProperties) || needs.size > memory.memoryHeaps[heap].size ||
          !context.create(context.vkAllocateMemory, allocation, chunk.memory, "allocate a buffer"))
        continue;
      void *address = nullptr;
      VkResult result = context.vkBindBufferMemory(context.device, chunk.buffer, chunk.memory, 0);
      if (result == VK_SUCCESS && (wish & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT))
        result = context.vkMapMemory(context.device, chunk.memory, 0, VK_WHOLE_SIZE, 0, &address);
      chunk.mapped = static_cast<char *>(address);
      chunk.isCached = address && (properties & VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
      return context.check(result, "allocate a buffer");
    }
  return context.check(VK_ERROR_OUT_OF_DEVICE_MEMORY, "allocate a buffer");
}

void Heap::destroy(const Chunk &chunk) const {
  context.vkDestroyBuffer(context.device, chunk.buffer, nullptr);
  context.vkFreeMemory(context.device, chunk.memory, nullptr);
}

} // namespace tfaot::runtime::vulkan
