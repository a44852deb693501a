#include "targets/vulkan/EmitVulkan.h"

#include "targets/gpu/Tidy.h"
#include "targets/gpu/ValidateSpirV.h"
#include "targets/vulkan/Lowerings.h"

using namespace mlir;
using namespace tfaot;
using namespace tfaot::vulkan;

static SmallVector<uint32_t> compileKernel(func::FuncOp kernel, const GpuTarget &target) {
  Shader shader(kernel);
  lowerInterface(kernel, shader, target.windows);
  lowerFloats(kernel);
  lowerIntegers(kernel);
  tidy(kernel);
  lowerControlFlow(kernel);
  SmallVector<uint32_t> words = shader.finish(kernel);
  validateSpirV(words, SPV_ENV_VULKAN_1_0);
  return words;
}

/// A driver parses a whole module for each pipeline, so each kernel has its own.
CodeImages tfaot::emitVulkan(const BackendInput &input) {
  ModuleOp scheduled = input.scheduled;
  CodeImage image{manifest::BinaryFormat::Shaders};
  for (auto kernel : llvm::make_early_inc_range(scheduled.getOps<func::FuncOp>())) {
    SmallVector<uint32_t> words = compileKernel(kernel, input.target);
    image.bytes.append(reinterpret_cast<const char *>(words.data()), words.size_in_bytes());
    image.kernelBytes.push_back(words.size_in_bytes());
  }
  return std::vector{image};
}
