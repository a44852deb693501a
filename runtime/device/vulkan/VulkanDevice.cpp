// A Vulkan device: a buffer is a region of a heap. Commands are held back until the host waits, and
// then go as one command buffer, unless a display's watchdog would find that too long.

#include "runtime/abi/Shader.h"
#include "runtime/device/gpu/GpuDriver.h"
#include "runtime/device/gpu/Pacer.h"
#include "runtime/device/vulkan/Arguments.h"
#include "runtime/device/vulkan/Recording.h"

#include <cstring>

namespace tfaot::runtime::vulkan {
namespace {

constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
constexpr VkMemoryPropertyFlags mappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags cardMemory[] = {local};
constexpr VkMemoryPropertyFlags unifiedMemory[] = {local | mappable | cached, local | mappable,
                                                   local, mappable};
constexpr VkMemoryPropertyFlags hostMemory[] = {mappable | cached, mappable};

/// A kernel with windows reaches only a few chunks, so those are as large as every device can bind.
constexpr VkDeviceSize windowBytes = VkDeviceSize{128} << 20;
constexpr VkDeviceSize chunkBytes = VkDeviceSize{32} << 20;
/// A large copy to or from a card goes in pieces of this size.
constexpr size_t relayBytes = size_t{8} << 20;

/// Vulkan does not tell how many compute units there are. These make a batch under a second on the
/// slowest device of each kind.
Pacer pacerFor(const DeviceInfo &info) {
  if (info.isCpu)
    return {};
  return info.isDiscrete() ? Pacer(uint64_t{1} << 34, 256) : Pacer(uint64_t{1} << 30, 64);
}

class VulkanDevice final : public GpuDevice {
public:
  VulkanDevice(const manifest::Manifest &manifest, const Api &api, const DeviceInfo &info,
               Error &error)
      : GpuDevice(manifest, error), context(api, info, error),
        heap(context, info.isDiscrete() ? std::span<const VkMemoryPropertyFlags>(cardMemory)
                                        : unifiedMemory),
        host(context, hostMemory), pipelines(context), replayer(context, host, pipelines),
        pacer(pacerFor(info)) {}

  bool open() {
    const manifest::GpuBinary *chosen = chooseBinary(manifest, context.info, error);
    return chosen && context.open(chosen->needs_float64()) &&
           pipelines.load(planOf(manifest, *chosen), *chosen) &&
           start(*chosen, {.bufferBytes = limits().maxStorageBufferRange & ~(regionAlignment - 1),
                           .usesStatusWord = false});
  }

  tfaot_buffer *allocate(size_t bytes) override {
    return reinterpret_cast<tfaot_buffer *>(
        heap.allocate(bytes, getBinary().windows() ? windowBytes : chunkBytes));
  }

  void release(tfaot_buffer *buffer) override {
    finish();
    if (heap.release(regionOf(buffer)))
      replayer.forget();
  }

  bool copyIn(tfaot_buffer *to, const void *from, size_t bytes) override {
    const Region &region = *regionOf(to);
    if (bytes == 0 || region.mapped())
      return bytes == 0 || (finish() && memcpy(region.mapped(), from, bytes));
    return relay(bytes, [&](const Region &piece, size_t done, size_t size) {
      memcpy(piece.mapped(), static_cast<const char *>(from) + done, size);
      return queueCopy(region.range(done, size), piece.range(0, size)) && finish();
    });
  }

  bool copyOut(void *to, tfaot_buffer *from, size_t offset, size_t bytes) override {
    const Region &region = *regionOf(from);
    if (bytes == 0 || region.chunk->isCached)
      return bytes == 0 || (finish() && memcpy(to, region.mapped() + offset, bytes));
    return relay(bytes, [&](const Region &piece, size_t done, size_t size) {
      return queueCopy(piece.range(0, size), region.range(offset + done, size)) && finish() &&
             memcpy(static_cast<char *>(to) + done, piece.mapped(), size);
    });
  }

  bool queueCopyIn(tfaot_buffer *to, const void *from, size_t bytes) override {
    return regionOf(to)->mapped() && held.empty() ? copyIn(to, from, bytes)
                                                  : GpuDevice::queueCopyIn(to, from, bytes);
  }

  bool queueCopyOut(void *to, tfaot_buffer *from, size_t offset, size_t bytes) override {
    return regionOf(from)->chunk->isCached ? copyOut(to, from, offset, bytes)
                                           : GpuDevice::queueCopyOut(to, from, offset, bytes);
  }

  bool startTimers() override {
    const VkQueryPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = 2};
    return context.info.timestampBits == 0 ||
           context.create(context.vkCreateQueryPool, pool, context.timestamps, "start its clock");
  }

  bool wait(int32_t &status) override {
    bool hasRun = GpuDevice::wait(status);
    status = std::exchange(firstStatus, 0);
    return hasRun &&
           (status != shader::loopWasCut ||
            error.fail(TFAOT_ERROR_DEVICE_LIMIT,
                       "this software device ends a kernel's loops after 65,535 iterations, and "
                       "the model needs more; use smaller inputs or another device"));
  }

private:
  const VkPhysicalDeviceLimits &limits() const { return context.info.properties.limits; }

  template <typename Copy>
  bool relay(size_t bytes, Copy copy) {
    if (!relayRegion)
      relayRegion = host.allocate(relayBytes, relayBytes);
    if (!relayRegion)
      return false;
    for (size_t done = 0; done < bytes; done += relayBytes)
      if (!copy(*relayRegion, done, std::min(relayBytes, bytes - done)))
        return false;
    return true;
  }

  bool queueCopy(const Range &to, const Range &from) {
    const Range ranges[] = {to, from};
    return held.append({.written = 1}, ranges) || error.outOfMemory();
  }

  bool dispatch(size_t kernel, const Array<Argument> &arguments, Grid grid,
                int64_t *nanoseconds) override {
    if (nanoseconds && !finish())
      return false;
    if (!bound.set(*properties.plan->kernels()->Get(kernel), getBinary(), arguments, context))
      return false;
    size_t step = std::min<size_t>(pacer.groupsInPiece(grid), limits().maxComputeWorkGroupCount[0]);
    for (size_t first = 0; first < grid.groups; first += step) {
      uint32_t groups = std::min(step, grid.groups - first);
      bound.parameters[shader::FirstGroup] = first;
      if (!held.append({.kernel = static_cast<uint32_t>(kernel),
                        .groups = groups,
                        .written = bound.written,
                        .startsBatch = pacer.startsBatch(grid, groups)},
                       bound.ranges, bound.parameters))
        return error.outOfMemory();
    }
    return !nanoseconds || finishTimed(*nanoseconds);
  }

  bool finishTimed(int64_t &nanoseconds) {
    int64_t start = os::now();
    if (!finish())
      return false;
    if (!context.timestamps) {
      nanoseconds += os::now() - start;
      return true;
    }
    uint64_t ticks[2] = {};
    VkResult result = context.vkGetQueryPoolResults(
        context.device, context.timestamps, 0, std::size(ticks), sizeof(ticks), ticks,
        sizeof(uint64_t), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    auto elapsed = static_cast<int64_t>((ticks[1] - ticks[0]) &
                                        (UINT64_MAX >> (64 - context.info.timestampBits)));
    nanoseconds += static_cast<int64_t>(static_cast<double>(elapsed) * limits().timestampPeriod);
    return context.check(result, "read its clock");
  }

  void *allocateStaging(size_t bytes) override {
    Region *region = host.allocate(bytes, hostChunkBytes);
    return region ? region->mapped() : nullptr;
  }

  /// It goes with its heap.
  void releaseStaging(void * /*block*/) override {}

  bool upload(tfaot_buffer *to, const void *piece, size_t bytes) override {
    return queueCopy(regionOf(to)->range(0, bytes), host.rangeAt(piece, bytes));
  }

  bool download(void *piece, tfaot_buffer *from, size_t offset, size_t bytes) override {
    return queueCopy(host.rangeAt(piece, bytes), regionOf(from)->range(offset, bytes));
  }

  /// Once commands have been lost, the memory is not what the session believes, so it stays failed.
  bool finish() override {
    pacer.endBatch();
    if (failure.empty() && !held.empty() && !replayer.run(held, firstStatus))
      failure = error;
    held.clear();
    if (!failure.empty())
      error = failure;
    return failure.empty();
  }

  Context context;
  Heap heap, host;
  Pipelines pipelines;
  Replayer replayer;
  Pacer pacer;
  Commands held;
  ShaderArguments bound;
  Region *relayRegion = nullptr;
  int32_t firstStatus = 0;
  Error failure;
};

using VulkanDriver = GpuDriver<Api, DeviceInfo, VulkanDevice, tfaot_vulkan_driver>;

} // namespace
} // namespace tfaot::runtime::vulkan

const tfaot::runtime::Driver tfaot::runtime::tfaot_vulkan_driver = {
    "vulkan", vulkan::VulkanDriver::find, vulkan::VulkanDriver::open};
