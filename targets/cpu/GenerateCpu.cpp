#include "targets/cpu/GenerateCpu.h"

#include "dialects/prim/DeadOps.h"
#include "targets/cpu/ChooseSchedules.h"
#include "targets/cpu/ExpandLookUps.h"
#include "targets/cpu/MaskWorkarounds.h"
#include "targets/cpu/OptimizeKernels.h"
#include "targets/cpu/Schedules.h"
#include "targets/kernel/ExpandIndices.h"
#include "targets/kernel/IndexWidth.h"
#include "targets/llvm/Backend.h"
#include "targets/math/ExpandMath.h"
#include "targets/math/LowerHalves.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace mlir;
using namespace tfaot;

std::string tfaot::cpuSymbol(prim::KernelOp kernel, const CpuTarget &target) {
  return ("tfaot_" + target.variant + "_" + kernel.getSymName()).str();
}

void tfaot::schedulePrimitive(Operation *primitive, const CpuKernel &kernel) {
  using namespace codegen;
  if (auto group = dyn_cast<prim::GroupOp>(primitive))
    return scheduleGroup(group, kernel);
  llvm::TypeSwitch<Attribute>(getConfig(primitive))
      .Case<CpuMapAttr, CpuCollapsedMapAttr, CpuTransposeAttr>(
          [&](auto config) { schedule(cast<prim::MapOp>(primitive), config, kernel); })
      .Case([&](CpuNarrowAttr config) { schedule(cast<prim::Nest>(primitive), config, kernel); })
      .Case<CpuRowReductionAttr, CpuWindowAttr>(
          [&](auto config) { schedule(cast<prim::ReduceOp>(primitive), config, kernel); })
      .Case<CpuGemmAttr, CpuGemvAttr, CpuInt8GemmAttr, CpuWinogradAttr>(
          [&](auto config) { schedule(cast<prim::ContractOp>(primitive), config, kernel); })
      .Case(
          [&](CpuSerialAttr config) { schedule(cast<prim::SerialOp>(primitive), config, kernel); });
}

namespace {

struct Scheduled {
  OwningOpRef<ModuleOp> module;
  int64_t workspaceBytes = 0;
};

} // namespace

/// The loops go in a function of their own, only because that is how to tell LLVM that the tensors
/// do not overlap. Its arguments are the kernel's, and then the status word, workspace and share.
static func::FuncOp buildLoops(prim::KernelOp kernel, const CpuTarget &target,
                               int64_t &workspaceBytes) {
  Type pointer = builder().getType<LLVM::LLVMPointerType>();
  size_t tensors = kernel.getTensors().size();
  SmallVector<Type> types(tensors, pointer);
  llvm::append_range(types, ValueRange(kernel.getScalars()).getTypes());
  types.append(3, pointer);
  auto function = create<func::FuncOp>(kernel.getSymName(), builder().getFunctionType(types, {}));
  function->setAttr("llvm.linkage", builder().getAttr<LLVM::LinkageAttr>(LLVM::Linkage::Internal));
  for (size_t number = 0; number < tensors; ++number)
    function.setArgAttr(number, LLVM::LLVMDialect::getNoAliasAttrName(), builder().getUnitAttr());

  BuildScope scope(function.addEntryBlock());
  ValueRange arguments = function.getArguments().drop_back(3);
  ValueRange thread = function.getArguments().take_back(3);
  unsigned workspaceNumber = arguments.size() + 1;
  function.setArgAttr(workspaceNumber, LLVM::LLVMDialect::getNoAliasAttrName(),
                      builder().getUnitAttr());
  function.setArgAttr(workspaceNumber, LLVM::LLVMDialect::getAlignAttrName(),
                      builder().getI64IntegerAttr(kCacheLineBytes));
  Workspace workspace{{thread[1], builder().getI8Type()}};
  CpuKernel context{target, function, {thread[0], builder().getI32Type()}, workspace, thread[2]};
  auto pointers = llvm::map_to_vector(arguments.take_front(tensors), [](Value address) {
    return Pointer(address, builder().getI8Type());
  });
  instantiate(kernel, pointers, arguments.drop_front(tensors),
              [&](Operation *primitive) { schedulePrimitive(primitive, context); });
  create<func::ReturnOp>();
  workspaceBytes = std::max(workspaceBytes, workspace.peak);
  return function;
}

/// Unpacks a launch's words.
static void buildEntry(prim::KernelOp kernel, func::FuncOp loops, const CpuTarget &target) {
  Type pointer = builder().getType<LLVM::LLVMPointerType>();
  Type word = builder().getI64Type();
  auto function =
      create<func::FuncOp>(cpuSymbol(kernel, target),
                           builder().getFunctionType({pointer, pointer, pointer, pointer}, {}));
  BuildScope scope(function.addEntryBlock());
  int64_t position = 0;
  auto next = [&] { return (Pointer(function.getArgument(0), word) + position++).load(); };

  SmallVector<Value> arguments;
  for ([[maybe_unused]] Value tensor : kernel.getTensors()) {
    Pointer buffer(create<LLVM::IntToPtrOp>(pointer, next().value()), builder().getI8Type());
    arguments.push_back((buffer + Index::of(next())).address());
  }
  for (Value scalar : kernel.getScalars())
    arguments.push_back(fromWord(next(), scalar.getType()).value());
  llvm::append_range(arguments, function.getArguments().drop_front());
  create<func::CallOp>(loops, arguments);
  create<func::ReturnOp>();
}

static Scheduled scheduleKernels(ModuleOp module, const CpuTarget &target) {
  Location nowhere = UnknownLoc::get(module.getContext());
  Scheduled scheduled{ModuleOp::create(nowhere)};
  BuildScope scope(OpBuilder::atBlockEnd(scheduled.module->getBody()), nowhere);
  for (prim::KernelOp kernel : kernelsOf(module))
    buildEntry(kernel, buildLoops(kernel, target, scheduled.workspaceBytes), target);
  eraseDeadOps(*scheduled.module);
  return scheduled;
}

OwningOpRef<ModuleOp> tfaot::scheduleForCpu(ModuleOp module, const CpuTarget &target) {
  return scheduleKernels(module, target).module;
}

static std::unique_ptr<llvm::Module> translate(Backend &backend, ModuleOp scheduled,
                                               const CpuTarget &target, unsigned indexBits) {
  expandLookUps(scheduled, target);
  expandIndices(scheduled);
  // Wider indices than addresses are slow, but right.
  if (findWideIndex(scheduled, indexBits))
    indexBits = 64;
  if (indexBits < 64)
    saturateIndexCasts(scheduled, indexBits);
  lowerHalves(scheduled, target.convertsFloat16);
  expandMath(scheduled, target.nativeMath());
  return backend.translate(scheduled, indexBits);
}

std::string tfaot::compileHostPrograms(ModuleOp lowered, const Platform &platform) {
  const CpuTarget &target = baselineCpu(*platform.architecture);
  Backend backend(platform.triple(), target.processor, target.features);
  // A host program is one function as long as the model, and does little but make calls. LLVM's
  // optimizations would gain nothing, and take time quadratic in that length.
  backend.targetMachine().setOptLevel(llvm::CodeGenOptLevel::None);
  return backend.emit(*translate(backend, lowered, target, /*indexBits=*/64));
}

/// MLIR cannot say so, and LLVM would keep loads from moving past it.
static void markVectorAssemblyPure(llvm::Function &function) {
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    auto *call = dyn_cast<llvm::CallInst>(&instruction);
    if (!call || !call->isInlineAsm() || !call->getType()->isVectorTy())
      continue;
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    call->addFnAttr(llvm::Attribute::WillReturn);
  }
}

std::vector<std::vector<prim::KernelOp>> tfaot::cutIntoPieces(ArrayRef<prim::KernelOp> kernels) {
  // Each piece costs milliseconds to set up, and has its own copy of some constants.
  constexpr size_t kMinKernelsPerPiece = 4;
  constexpr size_t kMaxPieces = 12;
  std::vector<std::vector<prim::KernelOp>> pieces(
      std::min(llvm::divideCeil(kernels.size(), kMinKernelsPerPiece), kMaxPieces));
  for (auto [number, kernel] : llvm::enumerate(kernels))
    pieces[number % pieces.size()].push_back(kernel);
  return pieces;
}

CpuCode tfaot::generateForCpu(ArrayRef<prim::KernelOp> kernels, const CpuTarget &target, Os os) {
  OwningOpRef<ModuleOp> own = cloneKernels(kernels, kernels.front()->getContext());
  if (failed(chooseCpuSchedules(*own, target)))
    llvm::report_fatal_error("a plan has a config that does not suit " + target.name);
  Scheduled scheduled = scheduleKernels(*own, target);
  Backend backend(Platform{target.architecture, os}.triple(), target.processor, target.features);
  std::unique_ptr<llvm::Module> code =
      translate(backend, *scheduled.module, target, target.architecture->addressBits);
  for (llvm::Function &function : *code) {
    markVectorAssemblyPure(function);
    function.addFnAttr("tune-cpu", target.tuning);
    // LLVM would spill vectors to wherever they fall, across cache lines too.
    if (function.hasExternalLinkage() && !function.isDeclaration())
      function.addFnAttr(llvm::Attribute::getWithStackAlignment(function.getContext(),
                                                                llvm::Align(target.vectorBytes)));
    // Without these, LLVM splits 512-bit vectors in two.
    function.addFnAttr("prefer-vector-width", std::to_string(target.vectorBytes * 8));
    function.addFnAttr("min-legal-vector-width", std::to_string(target.vectorBytes * 8));
  }
  optimizeKernels(*code, backend);
  for (llvm::Function &function : *code)
    workAroundMaskBugs(function, backend.targetMachine());
  return {backend.emit(*code), scheduled.workspaceBytes};
}
