#include "runtime/device/vulkan/Pipelines.h"

#include "runtime/abi/Shader.h"
#include "runtime/device/gpu/Binaries.h"
#include "runtime/device/gpu/ProgramCache.h"

#include <spirv/unified1/spirv.h>

namespace tfaot::runtime::vulkan {

/// Takes out the demands to keep NaN in floats of over `bits`. With the last goes their extension,
/// which is a shader's only one.
static std::span<uint32_t> limitFloatControls(std::span<uint32_t> code, uint32_t bits) {
  constexpr size_t headerWords = 5;
  uint32_t *kept = &code[headerWords];
  for (const uint32_t *op = kept, *end = code.data() + code.size(); op != end;) {
    uint32_t opcode = *op & SpvOpCodeMask;
    const uint32_t *next = op + (*op >> SpvWordCountShift);
    bool declaresThem =
        opcode == SpvOpExtension ||
        (opcode == SpvOpCapability && op[1] == SpvCapabilitySignedZeroInfNanPreserve);
    bool isDemand =
        opcode == SpvOpExecutionMode && op[2] == SpvExecutionModeSignedZeroInfNanPreserve;
    if (declaresThem ? bits > 0 : !isDemand || op[3] <= bits)
      kept = kept == op ? kept + (next - op) : std::copy(op, next, kept);
    op = next;
  }
  return {code.data(), kept};
}

Pipelines::~Pipelines() {
  for (auto [bindings, layout, pipeline] : pipelines) {
    context.vkDestroyPipeline(context.device, pipeline, nullptr);
    context.vkDestroyPipelineLayout(context.device, layout, nullptr);
    context.vkDestroyDescriptorSetLayout(context.device, bindings, nullptr);
  }
  if (cache)
    context.vkDestroyPipelineCache(context.device, cache, nullptr);
}

bool Pipelines::load(const manifest::Plan &plan, const manifest::GpuBinary &binary) {
  const VkPhysicalDeviceProperties &device = context.info.properties;
  ProgramCache disk;
  disk.open("vulkan");
  const uint32_t identity[] = {device.vendorID, device.deviceID, device.driverVersion};
  disk.addToKey(identity, sizeof(identity));
  disk.addToKey(device.pipelineCacheUUID, VK_UUID_SIZE);
  disk.addToKey(binary.code()->data(), binary.code()->size());

  BuiltProgram built;
  bool isCached = disk.read(built);
  const VkPipelineCacheCreateInfo initial{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                          .initialDataSize = isCached ? built.code.size() : 0,
                                          .pInitialData = built.code.data()};
  if (!context.create(context.vkCreatePipelineCache, initial, cache, "create a cache") ||
      !createAll(plan, binary))
    return false;
  size_t bytes = 0;
  auto ask = [&](void *data) {
    return context.vkGetPipelineCacheData(context.device, cache, &bytes, data) == VK_SUCCESS;
  };
  if (!isCached && disk.prepareToWrite() && ask(nullptr) && built.code.resize(bytes) &&
      ask(built.code.data()))
    disk.write(built);
  return true;
}

bool Pipelines::createAll(const manifest::Plan &plan, const manifest::GpuBinary &binary) {
  Array<uint8_t> code;
  if (!unpackCode(binary, code, context.error))
    return false;
  if (!pipelines.resize(plan.kernels()->size()))
    return context.error.outOfMemory();
  auto *next = reinterpret_cast<uint32_t *>(code.data());
  for (uint32_t index = 0; index < pipelines.size(); ++index) {
    const manifest::Kernel &kernel = *plan.kernels()->Get(index);
    std::span module(next, binary.launches()->Get(index)->code_bytes() / sizeof(uint32_t));
    next += module.size();
    if (!createLayout(pipelines[index], countBindings(kernel, binary)) ||
        !createPipeline(pipelines[index], kernel.name()->c_str(),
                        limitFloatControls(module, context.info.preservedFloatBits)))
      return false;
  }
  return true;
}

bool Pipelines::createLayout(Pipeline &pipeline, uint32_t bindings) const {
  Array<VkDescriptorSetLayoutBinding> buffers;
  for (uint32_t binding = 0; binding < bindings; ++binding)
    if (!buffers.push({binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT}))
      return context.error.outOfMemory();
  const VkDescriptorSetLayoutCreateInfo set{.sType =
                                                VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                            .bindingCount = bindings,
                                            .pBindings = buffers.data()};
  const VkPushConstantRange pushed{VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                   shader::pushedWords * sizeof(uint32_t)};
  const VkPipelineLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .setLayoutCount = 1,
                                          .pSetLayouts = &pipeline.bindings,
                                          .pushConstantRangeCount = 1,
                                          .pPushConstantRanges = &pushed};
  const char *action = "describe a kernel's arguments";
  return context.create(context.vkCreateDescriptorSetLayout, set, pipeline.bindings, action) &&
         context.create(context.vkCreatePipelineLayout, layout, pipeline.layout, action);
}

bool Pipelines::createPipeline(Pipeline &pipeline, const char *name,
                               std::span<const uint32_t> code) const {
  Text<96> action;
  action.assign("compile the kernel %s", name);
  const VkShaderModuleCreateInfo source{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = code.size_bytes(),
                                        .pCode = code.data()};
  VkComputePipelineCreateInfo description{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .pName = name},
      .layout = pipeline.layout};
  VkShaderModule &module = description.stage.module;
  if (!context.create(context.vkCreateShaderModule, source, module, action.data()))
    return false;
  VkResult result = context.vkCreateComputePipelines(context.device, cache, 1, &description,
                                                     nullptr, &pipeline.pipeline);
  context.vkDestroyShaderModule(context.device, module, nullptr);
  return context.check(result, action.data());
}

} // namespace tfaot::runtime::vulkan
