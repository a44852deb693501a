#include "targets/nvptx/EmitPtx.h"

#include "dialects/expr/Expr.h"
#include "targets/gpu/TranslateKernels.h"

using namespace mlir;
using namespace tfaot;

static void emitBarrier() {
  mlir::Value firstBarrier = Expr(0).to(builder().getI32Type()).value();
  callIntrinsic("llvm.nvvm.barrier.cta.sync.aligned.all", firstBarrier);
}

static void markKernel(llvm::Function &function, int64_t groupSize) {
  function.setCallingConv(llvm::CallingConv::PTX_Kernel);
  function.addFnAttr("nvvm.reqntid", std::to_string(groupSize));
  // Otherwise ptxas may spill a register to fit one more group on a multiprocessor.
  function.addFnAttr("nvvm.minctasm", "1");
}

constexpr GpuSpelling kSpelling = {
    .itemNumber = [] { return callForNumber("llvm.nvvm.read.ptx.sreg.tid.x"); },
    .groupNumber = [] { return callForNumber("llvm.nvvm.read.ptx.sreg.ctaid.x"); },
    .emitBarrier = emitBarrier,
    .markKernel = markKernel};

/// The runtime may launch a grid in pieces, and CUDA has no offset of its own for that.
static void addFirstGroup(func::FuncOp kernel) {
  BuildScope scope(kernel);
  (void)kernel.insertArgument(kernel.getNumArguments(), builder().getI32Type(), {}, location());
  Expr first(kernel.getArguments().back(), /*isUnsigned=*/true);
  kernel.walk([&](gpu::BlockIdOp inPiece) {
    builder().setInsertionPointAfter(inPiece);
    mlir::Value number = (Expr(inPiece.getResult()) + first.to(inPiece.getType())).value();
    inPiece.getResult().replaceAllUsesExcept(number, number.getDefiningOp());
  });
}

static std::string compileToPtx(ModuleOp scheduled, const GpuTarget &target) {
  llvm::for_each(scheduled.getOps<func::FuncOp>(), addFirstGroup);
  // With no version among the features, LLVM takes the lowest.
  Backend backend("nvptx64-nvidia-cuda", target.name, /*features=*/"");
  std::unique_ptr<llvm::Module> module = translateKernels(scheduled, target, kSpelling, backend);
  backend.optimize(*module);
  return backend.emit(*module, llvm::CodeGenFileType::AssemblyFile);
}

CodeImages tfaot::emitPtx(const BackendInput &input) {
  std::string ptx = compileToPtx(input.scheduled, input.target);
  llvm::Expected<std::string> cubin =
      input.tools.ptxas.empty() ? ""
                                : assemblePtx(ptx, input.target, input.tools.ptxas, input.spilling);
  if (!cubin)
    return cubin.takeError();
  std::vector<CodeImage> images;
  if (!cubin->empty())
    images.push_back({manifest::BinaryFormat::Cubin, *cubin});
  images.push_back({manifest::BinaryFormat::Ptx, ptx + '\0'});
  return images;
}
