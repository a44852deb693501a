#include "targets/amdgpu/EmitCodeObject.h"

#include "dialects/expr/Scope.h"
#include "targets/gpu/TranslateKernels.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tfaot;

/// Version 4 is the oldest that LLVM writes, and ROCm loads it from 4.1 on.
constexpr uint32_t kCodeObjectVersion = 400;

/// The instruction only waits. It is the fences that order memory.
static void emitBarrier() {
  create<LLVM::FenceOp>(LLVM::AtomicOrdering::release, "workgroup");
  callIntrinsic("llvm.amdgcn.s.barrier");
  create<LLVM::FenceOp>(LLVM::AtomicOrdering::acquire, "workgroup");
}

static void markKernel(llvm::Function &function, int64_t groupSize) {
  function.setCallingConv(llvm::CallingConv::AMDGPU_KERNEL);
  function.addFnAttr("amdgpu-flat-work-group-size", llvm::formatv("{0},{0}", groupSize).str());
  function.addFnAttr("uniform-work-group-size", "true");
  // v_mad_f32 flushes denormals. Were they kept, a multiply-add would be two instructions.
  function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
}

constexpr GpuSpelling kSpelling = {.itemNumber = "llvm.amdgcn.workitem.id.x",
                                   .groupNumber = "llvm.amdgcn.workgroup.id.x",
                                   .emitBarrier = emitBarrier,
                                   .markKernel = markKernel};

llvm::Expected<std::string> tfaot::emitCodeObject(ModuleOp scheduled, const GpuTarget &target,
                                                  const GpuTools &tools) {
  Backend backend("amdgcn-amd-amdhsa", target.name, /*features=*/"");
  std::unique_ptr<llvm::Module> module = translateKernels(scheduled, target, kSpelling, backend);
  module->addModuleFlag(llvm::Module::Error, "amdhsa_code_object_version", kCodeObjectVersion);
  // This is also what proves the hidden arguments unused.
  backend.optimize(*module);
  std::string object = backend.emit(*module);
  if (llvm::Error error = checkSelfContained(object))
    return llvm::createStringError(
        llvm::formatv("the code for {0} could not be run: {1}; use --targets={2} for this GPU",
                      target.name, llvm::toString(std::move(error)), target.fallback));
  return tools.linkShared(object);
}
