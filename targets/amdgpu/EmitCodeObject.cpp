#include "targets/amdgpu/EmitCodeObject.h"

#include "dialects/expr/Scope.h"
#include "targets/gpu/SharedMemory.h"
#include "targets/gpu/TranslateKernels.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/TargetParser.h"
#include "llvm/Transforms/Utils/Cloning.h"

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

constexpr GpuSpelling kSpelling = {
    .itemNumber = [] { return callForNumber("llvm.amdgcn.workitem.id.x"); },
    .groupNumber = [] { return callForNumber("llvm.amdgcn.workgroup.id.x"); },
    .emitBarrier = emitBarrier,
    .markKernel = markKernel};

/// ocml reads its settings from constants that it leaves undefined.
static void configureOcml(llvm::Module &module, const GpuTarget &target) {
  llvm::AMDGPU::IsaVersion isa = llvm::AMDGPU::getIsaVersion(target.name);
  const std::pair<StringRef, unsigned> settings[] = {
      {"__oclc_ISA_version", 1000 * isa.Major + 100 * isa.Minor + isa.Stepping},
      {"__oclc_daz_opt", 1}, // Denormals are zero, as `markKernel` says.
      {"__oclc_correctly_rounded_sqrt32", 1},
      {"__oclc_finite_only_opt", 0},
      {"__oclc_unsafe_math_opt", 0}};
  for (auto [name, value] : settings) {
    if (llvm::GlobalVariable *setting = module.getNamedGlobal(name)) {
      setting->setInitializer(llvm::ConstantInt::get(setting->getValueType(), value));
      setting->setLinkage(llvm::GlobalValue::InternalLinkage);
    }
  }
}

/// The kernels whose shared memory leaves room for so few waves that each may have all registers.
static llvm::StringSet<> kernelsWithFewWaves(ModuleOp scheduled, const GpuTarget &target) {
  // One wave of 64 for each of a compute unit's four schedulers.
  constexpr int64_t kFewItems = 256;
  llvm::StringSet<> names;
  for (auto kernel : scheduled.getOps<func::FuncOp>())
    if (int64_t bytes = sharedBytesOf(kernel);
        bytes > 0 && target.sharedBytes / bytes * Launch::of(kernel).groupSize <= kFewItems)
      names.insert(kernel.getSymName());
  return names;
}

/// LLVM saves registers by loading late, and counts on other waves to fill the wait. The `eager`
/// kernels load early instead.
static std::string emitObject(const llvm::Module &module, const llvm::StringSet<> &eager,
                              Backend &backend) {
  std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module);
  for (StringRef name : eager.keys())
    copy->getFunction(name)->addFnAttr("amdgpu-sched-strategy", "iterative-ilp");
  return backend.emit(*copy);
}

CodeImages tfaot::emitCodeObject(const BackendInput &input) {
  const auto &[scheduled, target, tools, usesFloat64, spilling] = input;
  // LLVM would merge bytes into misaligned words, which works only in a mode that the driver sets.
  Backend backend("amdgcn-amd-amdhsa", target.name,
                  "-unaligned-access-mode,+wavefrontsize" + std::to_string(target.waveSize));
  llvm::StringSet<> eager = kernelsWithFewWaves(scheduled, target);
  std::unique_ptr<llvm::Module> module = translateKernels(scheduled, target, kSpelling, backend);
  configureOcml(*module, target);
  module->addModuleFlag(llvm::Module::Error, "amdhsa_code_object_version", kCodeObjectVersion);
  // This is also what proves the hidden arguments unused.
  backend.optimize(*module);
  std::string object = emitObject(*module, eager, backend);
  if (spilling = kernelsThatSpill(object); !spilling.empty()) {
    for (StringRef name : spilling.keys())
      eager.erase(name);
    object = emitObject(*module, eager, backend);
    spilling = kernelsThatSpill(object);
  }
  if (llvm::Error error = checkSelfContained(object))
    return llvm::createStringError(
        llvm::formatv("the code for {0} could not be run: {1}; use --targets={2} for this GPU",
                      target.name, llvm::toString(std::move(error)), target.fallbacks));
  CodeImage image{manifest::BinaryFormat::Hsaco};
  if (llvm::Error error = tools.linkShared(object).moveInto(image.bytes))
    return error;
  return std::vector{image};
}
