// One of the program's binaries, compiled by the driver.

#pragma once

#include "runtime/device/vulkan/Context.h"

namespace tfaot::runtime::vulkan {

struct Pipeline {
  VkDescriptorSetLayout bindings = VK_NULL_HANDLE;
  VkPipelineLayout layout = VK_NULL_HANDLE;
  VkPipeline pipeline = VK_NULL_HANDLE;
};

class Pipelines {
public:
  explicit Pipelines(const Context &context) : context(context) {}
  Pipelines(const Pipelines &) = delete;
  ~Pipelines();

  /// What the driver compiles is kept on disk for the next start.
  bool load(const manifest::Plan &plan, const manifest::GpuBinary &binary);
  const Pipeline &operator[](size_t kernel) const { return pipelines[kernel]; }

private:
  bool createAll(const manifest::Plan &plan, const manifest::GpuBinary &binary);
  bool createLayout(Pipeline &pipeline, uint32_t bindings) const;
  bool createPipeline(Pipeline &pipeline, const char *name, std::span<const uint32_t> code) const;

  const Context &context;
  VkPipelineCache cache = VK_NULL_HANDLE;
  Array<Pipeline> pipelines;
};

} // namespace tfaot::runtime::vulkan
