// The back end for Vulkan 1.0: a SPIR-V compute shader for each kernel.

#pragma once

#include "targets/gpu/GpuBackend.h"

namespace tfaot {

CodeImages emitVulkan(const BackendInput &input);

} // namespace tfaot
