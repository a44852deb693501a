#include "runtime/device/vulkan/Recording.h"

#include "runtime/abi/Shader.h"

namespace tfaot::runtime::vulkan {

constexpr const char *recordingAction = "record the kernels";
constexpr VkPipelineStageFlags workStages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags workWrites = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
constexpr VkAccessFlags workReads = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;

/// Enough for several signatures, each in a few parts because the host reads between them, and each
/// twice because a variable alternates between two blocks.
constexpr size_t maxRecordings = 32;

Recording::~Recording() {
  if (!batches.empty())
    context.vkFreeCommandBuffers(context.device, context.commandPool, batches.size(),
                                 batches.data());
  context.vkDestroyDescriptorPool(context.device, descriptors, nullptr);
  if (records)
    host.release(records);
}

bool Recording::allocate() {
  uint32_t sets = 0;
  uint32_t maxParameters = shader::pushedWords;
  VkDescriptorPoolSize buffers{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 0};
  commands.forEach([&](const Command &command, auto, auto) {
    sets += command.kernel != Command::copy;
    buffers.descriptorCount += 1 + command.ranges;
    maxParameters = std::max(maxParameters, command.parameters);
    return true;
  });
  if (sets == 0)
    return true;
  recordBytes =
      alignUp((1 + maxParameters - shader::pushedWords) * sizeof(uint32_t), regionAlignment);
  records = host.allocate(sets * recordBytes, hostChunkBytes);
  const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = sets,
                                        .poolSizeCount = 1,
                                        .pPoolSizes = &buffers};
  return records &&
         context.create(context.vkCreateDescriptorPool, pool, descriptors, recordingAction);
}

bool Recording::beginBatch() {
  const VkCommandBufferAllocateInfo wanted{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = context.commandPool,
                                           .commandBufferCount = 1};
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  if (!batches.push(VK_NULL_HANDLE))
    return context.error.outOfMemory();
  return context.check(context.vkAllocateCommandBuffers(context.device, &wanted, batches.end() - 1),
                       recordingAction) &&
         context.check(context.vkBeginCommandBuffer(current(), &begin), recordingAction);
}

bool Recording::endBatch() const {
  return context.check(context.vkEndCommandBuffer(current()), recordingAction);
}

void Recording::addBarrier(VkPipelineStageFlags stages, VkAccessFlags accesses) const {
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, workWrites, accesses};
  context.vkCmdPipelineBarrier(current(), workStages, stages, 0, 1, &barrier, 0, nullptr, 0,
                               nullptr);
}

bool Recording::addLaunch(const Pipeline &pipeline, const Command &command,
                          std::span<const Range> ranges, std::span<const uint32_t> parameters) {
  VkDeviceSize start = launches++ * recordBytes;
  auto *record = reinterpret_cast<uint32_t *>(records->mapped() + start);
  uint32_t pushed[shader::pushedWords] = {};
  size_t split = std::min(parameters.size(), std::size(pushed));
  std::ranges::copy(parameters.first(split), pushed);
  *record = 0;
  std::ranges::copy(parameters.subspan(split), record + 1);

  VkDescriptorSet set = VK_NULL_HANDLE;
  const VkDescriptorSetAllocateInfo wanted{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorPool = descriptors,
                                           .descriptorSetCount = 1,
                                           .pSetLayouts = &pipeline.bindings};
  if (!context.check(context.vkAllocateDescriptorSets(context.device, &wanted, &set),
                     recordingAction))
    return false;
  const Range own = records->range(start, recordBytes);
  for (uint32_t binding = 0; binding <= ranges.size(); ++binding) {
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set,
                                     .dstBinding = binding,
                                     .descriptorCount = 1,
                                     .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                     .pBufferInfo = binding == 0 ? &own : &ranges[binding - 1]};
    context.vkUpdateDescriptorSets(context.device, 1, &write, 0, nullptr);
  }
  context.vkCmdBindPipeline(current(), VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.pipeline);
  context.vkCmdBindDescriptorSets(current(), VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout, 0, 1,
                                  &set, 0, nullptr);
  context.vkCmdPushConstants(current(), pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                             sizeof(pushed), pushed);
  context.vkCmdDispatch(current(), command.groups, 1, 1);
  return true;
}

bool Recording::record(const Pipelines &pipelines) {
  if (!allocate() || !beginBatch())
    return false;
  VkQueryPool timestamps = context.timestamps;
  if (timestamps) {
    context.vkCmdResetQueryPool(current(), timestamps, 0, 2);
    context.vkCmdWriteTimestamp(current(), VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, timestamps, 0);
  }
  Hazards hazards;
  auto add = [&](const Command &command, std::span<const Range> ranges, auto parameters) {
    if (command.startsBatch && (!endBatch() || !beginBatch()))
      return false;
    if (hazards.needsBarrier(command, ranges))
      addBarrier(workStages, workReads | workWrites);
    if (command.kernel != Command::copy)
      return addLaunch(pipelines[command.kernel], command, ranges, parameters);
    const VkBufferCopy copy{ranges[1].offset, ranges[0].offset, ranges[0].range};
    context.vkCmdCopyBuffer(current(), ranges[1].buffer, ranges[0].buffer, 1, &copy);
    return true;
  };
  if (!commands.forEach(add))
    return false;
  if (timestamps)
    context.vkCmdWriteTimestamp(current(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps, 1);
  addBarrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
  return endBatch();
}

bool Recording::run(int32_t &status) const {
  VkResult result = VK_SUCCESS;
  for (size_t batch = 0; batch < batches.size() && result == VK_SUCCESS; ++batch) {
    const VkSubmitInfo submission{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                  .commandBufferCount = 1,
                                  .pCommandBuffers = &batches[batch]};
    result = context.vkQueueSubmit(context.queue, 1, &submission, VK_NULL_HANDLE);
  }
  VkResult waited = context.vkQueueWaitIdle(context.queue);
  if (!context.check(result == VK_SUCCESS ? waited : result, "run the kernels"))
    return false;
  for (size_t launch = 0; launch < launches; ++launch) {
    auto &own = *reinterpret_cast<int32_t *>(records->mapped() + launch * recordBytes);
    if (own != 0) {
      status = status ? status : own;
      own = 0;
    }
  }
  return true;
}

bool Replayer::run(Commands &commands, int32_t &status) {
  auto *found = std::ranges::find_if(known, [&](const auto &old) { return old->has(commands); });
  if (found == known.end()) {
    auto recording = std::make_unique<Recording>(context, host, commands);
    commands.clear();
    if (!recording || !known.reserve(maxRecordings))
      return context.error.outOfMemory();
    if (!recording->record(pipelines))
      return false;
    if (known.size() == maxRecordings)
      *(found = known.begin()) = std::move(recording);
    else if (known.push(std::move(recording)))
      found = known.end() - 1;
  }
  commands.clear();
  return std::rotate(found, found + 1, known.end())[0]->run(status);
}

} // namespace tfaot::runtime::vulkan
