#include "targets/GpuBackends.h"

#include "targets/amdgpu/EmitCodeObject.h"
#include "targets/nvptx/EmitPtx.h"
#include "targets/opencl/EmitOpenCl.h"
#include "targets/vulkan/EmitVulkan.h"

using namespace tfaot;

GpuBackend tfaot::backendFor(const GpuTarget &target) {
  switch (target.lowering) {
  case GpuLowering::Amdgpu:
    return emitCodeObject;
  case GpuLowering::Nvptx:
    return emitPtx;
  case GpuLowering::OpenClC:
    return emitOpenClC;
  case GpuLowering::Spir:
    return emitSpir;
  case GpuLowering::SpirV:
    return emitSpirV;
  case GpuLowering::Vulkan:
    return emitVulkan;
  }
  llvm_unreachable("unknown GPU lowering");
}
