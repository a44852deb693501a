#include "runtime/device/gpu/GpuDevice.h"

#include "runtime/device/gpu/Binaries.h"
#include "runtime/device/gpu/Grid.h"

#include <cinttypes>

namespace tfaot::runtime {

/// A queued launch holds host memory in the driver, and a loop can queue any number.
constexpr size_t maxQueuedLaunches = 4096;

bool GpuDevice::start(const manifest::GpuBinary &loaded, const Limits &deviceLimits) {
  binary = &loaded;
  limits = deviceLimits;
  int64_t indexLimit = maxIndex(binary->index_bits());
  limits.workItems = std::min(limits.workItems, indexLimit);
  properties.maxBufferBytes = std::min<uint64_t>(limits.bufferBytes, indexLimit);
  properties.binary = nameBinary(*binary);
  statusWord = allocate(sizeof(zeroWord));
  return statusWord && copyIn(statusWord, &zeroWord, sizeof(zeroWord));
}

void GpuDevice::stop() {
  if (statusWord)
    release(statusWord);
}

bool GpuDevice::launch(size_t kernel, const int64_t *words, const tfaot_launch_size &size) {
  const manifest::Kernel &description = *manifest.gpu_plan()->kernels()->Get(kernel);
  const manifest::KernelLaunch &shape = *binary->launches()->Get(kernel);
  std::optional<int64_t> items = countWorkItems(shape, size, limits.workItems);
  if (!items)
    return error.fail("the kernel %s would need indices above %" PRId64 ", this device's limit; "
                      "use smaller inputs or another device",
                      description.name()->c_str(), limits.workItems);
  int64_t groups = *items / shape.group_size();
  if (groups > limits.groups)
    return error.fail("the kernel %s would need %" PRId64 " groups, but this device allows %" PRId64
                      "; use smaller inputs or another device",
                      description.name()->c_str(), groups, limits.groups);
  if (!listArguments(description, words) ||
      !dispatch(kernel, nextArguments,
                {static_cast<size_t>(groups), shape.group_size(), size.work}))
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
  if (std::exchange(launchesSinceWait, 0) == 0)
    return true;
  return finish() && copyOut(&status, statusWord, 0, sizeof(status)) &&
         (status == 0 || copyIn(statusWord, &zeroWord, sizeof(zeroWord)));
}

} // namespace tfaot::runtime
