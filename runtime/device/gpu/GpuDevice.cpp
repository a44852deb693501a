#include "runtime/device/gpu/GpuDevice.h"

#include "runtime/device/gpu/Binaries.h"
#include "runtime/device/gpu/Grid.h"

#include <cinttypes>
#include <cstring>

namespace tfaot::runtime {

bool GpuDevice::start(const manifest::GpuBinary &loaded, const Limits &deviceLimits) {
  binary = &loaded;
  limits = deviceLimits;
  int64_t indexLimit = maxIndex(binary->index_bits());
  limits.workItems = std::min(limits.workItems, indexLimit);
  properties.maxBufferBytes = std::min<uint64_t>(limits.bufferBytes, indexLimit);
  properties.binary = nameBinary(*binary);
  properties.plan = &planOf(manifest, *binary);
  if (!limits.usesStatusWord)
    return true;
  statusWord = allocate(sizeof(zeroWord));
  return statusWord && copyIn(statusWord, &zeroWord, sizeof(zeroWord));
}

void GpuDevice::stop() {
  if (statusWord)
    release(statusWord);
  staging.releaseBlocks();
}

bool GpuDevice::queueCopyIn(tfaot_buffer *to, const void *from, size_t bytes) {
  if (bytes == 0)
    return true;
  void *piece = staging.take(bytes);
  return piece ? upload(to, memcpy(piece, from, bytes), bytes) : copyIn(to, from, bytes);
}

bool GpuDevice::queueCopyOut(void *to, tfaot_buffer *from, size_t offset, size_t bytes) {
  if (bytes == 0)
    return true;
  void *piece = staging.take(bytes);
  if (!piece)
    return copyOut(to, from, offset, bytes);
  return download(piece, from, offset, bytes) &&
         (staging.promise(to, piece, bytes) || error.outOfMemory());
}

bool GpuDevice::launch(size_t kernel, const int64_t *words, const tfaot_launch_size &size) {
  return queueLaunch(kernel, words, size, nullptr);
}

bool GpuDevice::launchTimed(size_t kernel, const int64_t *words, const tfaot_launch_size &size,
                            int64_t &nanoseconds) {
  return queueLaunch(kernel, words, size, &nanoseconds);
}

bool GpuDevice::queueLaunch(size_t kernel, const int64_t *words, const tfaot_launch_size &size,
                            int64_t *nanoseconds) {
  const manifest::Kernel &description = *properties.plan->kernels()->Get(kernel);
  const manifest::KernelLaunch &shape = *binary->launches()->Get(kernel);
  std::optional<int64_t> items = countWorkItems(shape, size, limits.workItems);
  if (!items)
    return error.fail(TFAOT_ERROR_DEVICE_LIMIT,
                      "the kernel %s would need indices above %" PRId64 ", this device's limit; "
                      "use smaller inputs or another device",
                      description.name()->c_str(), limits.workItems);
  int64_t groups = *items / shape.group_size();
  if (groups > limits.groups)
    return error.fail(TFAOT_ERROR_DEVICE_LIMIT,
                      "the kernel %s would need %" PRId64 " groups, but this device allows %" PRId64
                      "; use smaller inputs or another device",
                      description.name()->c_str(), groups, limits.groups);
  if (!listArguments(description, words) ||
      !dispatch(kernel, nextArguments, {static_cast<size_t>(groups), shape.group_size(), size.work},
                nanoseconds))
    return false;
  return ++launchesSinceWait % maxQueuedLaunches != 0 || finish();
}

bool GpuDevice::listArguments(const manifest::Kernel &kernel, const int64_t *words) {
  size_t wordCount = size_t{2} * kernel.tensors() + kernel.scalars();
  if (!nextArguments.resize(wordCount + 1))
    return error.outOfMemory();
  Argument *argument = nextArguments.begin();
  forEachParameter(kernel, *binary, [&](size_t bytes) { *argument++ = {words++, bytes}; });
  nextArguments[wordCount].value = static_cast<const void *>(&statusWord);
  return true;
}

bool GpuDevice::wait(int32_t &status) {
  status = 0;
  bool hasLaunched = std::exchange(launchesSinceWait, 0) > 0;
  if (!hasLaunched && !staging.isInUse())
    return true;
  if ((hasLaunched && statusWord && !queueCopyOut(&status, statusWord, 0, sizeof(status))) ||
      !finish()) {
    staging.dropPromises();
    return false;
  }
  staging.deliver();
  return status == 0 || copyIn(statusWord, &zeroWord, sizeof(zeroWord));
}

} // namespace tfaot::runtime
