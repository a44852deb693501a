// From a launch's arguments to a shader's bindings and parameters; see runtime/abi/Shader.h.

#pragma once

#include "runtime/device/gpu/GpuDevice.h"
#include "runtime/device/vulkan/Commands.h"
#include "runtime/device/vulkan/Heap.h"

namespace tfaot::runtime::vulkan {

inline Region *regionOf(tfaot_buffer *buffer) { return reinterpret_cast<Region *>(buffer); }

struct ShaderArguments {
  bool set(const manifest::Kernel &kernel, const manifest::GpuBinary &binary,
           const Array<Argument> &arguments, const Context &context);

  Array<Range> ranges;
  /// How many of the first ranges the shader may write.
  uint32_t written = 0;
  Array<uint32_t> parameters;
};

} // namespace tfaot::runtime::vulkan
