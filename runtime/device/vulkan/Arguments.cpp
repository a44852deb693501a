#include "runtime/device/vulkan/Arguments.h"

#include "runtime/abi/Shader.h"

namespace tfaot::runtime::vulkan {

static uint64_t wordOf(const Argument &argument) {
  return *static_cast<const int64_t *>(argument.value);
}

/// What a tensor takes of its chunk. Nothing else is bound, so that kernels on other parts of the
/// arena need no barrier.
static Range rangeOf(const Region &region, uint64_t place) {
  VkDeviceSize offset = static_cast<uint32_t>(place);
  VkDeviceSize bytes = place >> tfaot_size_shift;
  // An empty tensor may lie at the very end.
  if (offset >= region.bytes)
    offset = 0;
  return region.range(offset, bytes ? bytes : region.bytes - offset);
}

bool ShaderArguments::set(const manifest::Kernel &kernel, const manifest::GpuBinary &binary,
                          const Array<Argument> &arguments, const Context &context) {
  size_t tensors = kernel.tensors();
  if (!ranges.resize(countBindings(kernel, binary) - 1) ||
      !parameters.resize(shader::FirstTensor + tensors + size_t{2} * kernel.scalars()))
    return context.error.outOfMemory();
  parameters[shader::ProbeLength] = context.info.properties.vendorID == VK_VENDOR_ID_MESA ? 2 : 0;
  bool usesWindows = shader::usesWindows(tensors, binary.windows());
  written = usesWindows ? ranges.size() : kernel.written();

  uint32_t *parameter = &parameters[shader::FirstTensor];
  Range *next = ranges.begin();
  for (size_t tensor = 0; tensor < tensors; ++tensor) {
    const Region &region =
        *regionOf(*static_cast<tfaot_buffer *const *>(arguments[2 * tensor].value));
    Range own = rangeOf(region, wordOf(arguments[2 * tensor + 1]));
    if (!usesWindows) {
      VkDeviceSize before =
          own.offset & (context.info.properties.limits.minStorageBufferOffsetAlignment - 1);
      *next++ = {own.buffer, own.offset - before, own.range + before};
      *parameter++ = before / shader::offsetUnit;
      continue;
    }
    Range *window = std::ranges::find(ranges.begin(), next, own.buffer, &Range::buffer);
    if (window == ranges.end())
      return context.error.fail(TFAOT_ERROR_DEVICE_LIMIT,
                                "the tensors of the kernel %s lie in more buffers than this device "
                                "can bind; use smaller inputs or another device",
                                kernel.name()->c_str());
    if (window == next)
      *next++ = {own.buffer, 0, region.chunk->bytes};
    *parameter++ = own.offset / shader::offsetUnit | (window - ranges.begin())
                                                         << shader::windowShift;
  }
  std::fill(next, ranges.end(), ranges[0]);
  for (size_t scalar = 0; scalar < kernel.scalars(); ++scalar) {
    uint64_t word = wordOf(arguments[2 * tensors + scalar]);
    *parameter++ = word;
    *parameter++ = word >> 32;
  }
  return true;
}

} // namespace tfaot::runtime::vulkan
