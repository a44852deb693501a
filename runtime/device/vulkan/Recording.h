// Commands in command buffers, which can be submitted any number of times.

#pragma once

#include "runtime/device/vulkan/Commands.h"
#include "runtime/device/vulkan/Heap.h"
#include "runtime/device/vulkan/Pipelines.h"

namespace tfaot::runtime::vulkan {

class Recording : public HeapObject {
public:
  /// Takes the contents of `held`. The launches' records come from `host`.
  Recording(const Context &context, Heap &host, Commands &held) : context(context), host(host) {
    std::swap(commands, held);
  }
  Recording(const Recording &) = delete;
  ~Recording();

  bool record(const Pipelines &pipelines);
  /// Waits until the commands have run. Gives `status`, unless it is set, that of the first launch
  /// that has one.
  bool run(int32_t &status) const;
  bool has(const Commands &other) const { return commands == other; }

private:
  bool allocate();
  bool beginBatch();
  bool endBatch() const;
  void addBarrier(VkPipelineStageFlags stages, VkAccessFlags accesses) const;
  bool addLaunch(const Pipeline &pipeline, const Command &command, std::span<const Range> ranges,
                 std::span<const uint32_t> parameters);
  VkCommandBuffer current() const { return batches.end()[-1]; }

  const Context &context;
  Heap &host;
  Commands commands;
  Array<VkCommandBuffer> batches;
  VkDescriptorPool descriptors = VK_NULL_HANDLE;
  /// Holds a record for each launch, each `recordBytes` long.
  Region *records = nullptr;
  VkDeviceSize recordBytes = 0;
  size_t launches = 0;
};

/// Keeps the last few recordings, so that a run like an earlier one records nothing.
class Replayer {
public:
  Replayer(const Context &context, Heap &host, const Pipelines &pipelines)
      : context(context), host(host), pipelines(pipelines) {}

  /// As `Recording::run`. It empties `commands`.
  bool run(Commands &commands, int32_t &status);
  /// For when a buffer that they may name is destroyed.
  void forget() { known.clear(); }

private:
  const Context &context;
  Heap &host;
  const Pipelines &pipelines;
  /// The most recent is last.
  Array<std::unique_ptr<Recording>> known;
};

constexpr VkDeviceSize hostChunkBytes = VkDeviceSize{4} << 20;

} // namespace tfaot::runtime::vulkan
