#include "targets/llvm/Backend.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Transforms/DialectConversion.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"

#include <mutex>

using namespace mlir;
using namespace tfaot;

Backend::Backend(StringRef triple, StringRef processor, StringRef features) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmParsers();
    llvm::InitializeAllAsmPrinters();
    // In LLVM 22 this pass miscounts the registers that it merges, and steps by 16 bytes for 24.
    if (llvm::cl::Option *merging = llvm::cl::getRegisteredOptions().lookup("arm-load-store-opt"))
      merging->addOccurrence(/*pos=*/0, merging->ArgStr, "false");
  });
  std::string problem;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(llvm::Triple(triple), problem);
  if (!target)
    llvm::report_fatal_error(Twine(problem));
  // A microcontroller has no loader, and would keep tables of addresses in its scarce RAM.
  bool isFixed = llvm::Triple(triple).isThumb();
  machine.reset(target->createTargetMachine(llvm::Triple(triple), processor, features, {},
                                            isFixed ? llvm::Reloc::Static : llvm::Reloc::PIC_));
  context.setDiscardValueNames(true);
}

void Backend::skipEmitPasses(ArrayRef<llvm::StringLiteral> names) {
  struct Gate : llvm::OptPassGate {
    explicit Gate(ArrayRef<llvm::StringLiteral> skipped) : skipped(skipped) {}
    bool isEnabled() const override { return true; }
    bool shouldRunPass(StringRef pass, StringRef /*unit*/) const override {
      return !llvm::is_contained(skipped, pass);
    }
    SmallVector<llvm::StringLiteral> skipped;
  };
  gate = std::make_unique<Gate>(names);
  context.setOptPassGate(*gate);
}

/// Upstream lowers `vector.step` only with a 64-bit index.
static void expandSteps(ModuleOp module) {
  module.walk([](vector::StepOp op) {
    OpBuilder builder(op);
    auto numbers = llvm::to_vector(llvm::seq<int64_t>(op.getType().getNumElements()));
    op.replaceAllUsesWith(
        arith::ConstantOp::create(builder, op.getLoc(), builder.getIndexVectorAttr(numbers))
            .getResult());
    op.erase();
  });
}

static LogicalResult convertToLLVMDialect(ModuleOp module, unsigned indexBits) {
  MLIRContext *context = module.getContext();
  LowerToLLVMOptions options(context);
  options.overrideIndexBitwidth(indexBits);
  LLVMTypeConverter types(context, options);
  RewritePatternSet patterns(context);
  populateSCFToControlFlowConversionPatterns(patterns);
  cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
  populateFuncToLLVMConversionPatterns(types, patterns);
  arith::populateArithToLLVMConversionPatterns(types, patterns);
  populateMathToLLVMConversionPatterns(types, patterns);
  populateVectorToLLVMConversionPatterns(types, patterns, /*reassociateFPReductions=*/true);
  ub::populateUBToLLVMConversionPatterns(types, patterns);
  LLVMConversionTarget target(*context);
  target.addLegalOp<ModuleOp>();
  expandSteps(module);
  return applyFullConversion(module, target, std::move(patterns));
}

std::unique_ptr<llvm::Module> Backend::translate(ModuleOp module, unsigned indexBits) {
  std::unique_ptr<llvm::Module> result;
  if (succeeded(verify(module)) && succeeded(convertToLLVMDialect(module, indexBits)))
    result = translateModuleToLLVMIR(module, context, "tfaot");
  if (!result)
    llvm::report_fatal_error("scheduled code could not be translated to LLVM IR");
  result->setTargetTriple(machine->getTargetTriple());
  result->setDataLayout(machine->createDataLayout());
  for (llvm::Function &function : *result) {
    if (function.isDeclaration())
      continue;
    function.setDoesNotThrow();
    // There may be no C library to provide what a loop could be rewritten as.
    function.addFnAttr("no-builtins");
  }
  return result;
}

static void runPipeline(llvm::Module &module, llvm::TargetMachine *machine,
                        Backend::Pipeline build) {
  llvm::PipelineTuningOptions tuning;
  tuning.LoopUnrolling = tuning.LoopInterleaving = false;
  tuning.LoopVectorization = tuning.SLPVectorization = false;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder passes(machine, tuning);
  passes.registerModuleAnalyses(modules);
  passes.registerCGSCCAnalyses(callGraph);
  passes.registerFunctionAnalyses(functions);
  passes.registerLoopAnalyses(loops);
  passes.crossRegisterProxies(loops, functions, callGraph, modules);
  build(passes).run(module, modules);
}

void Backend::optimize(llvm::Module &module, Pipeline pipeline) {
  runPipeline(module, machine.get(), pipeline);
}

void Backend::optimize(llvm::Module &module) {
  optimize(module, [](llvm::PassBuilder &passes) {
    return passes.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2);
  });
}

void Backend::runPasses(llvm::Module &module, StringRef pipeline) {
  runPipeline(module, /*machine=*/nullptr, [&](llvm::PassBuilder &passes) {
    passes.registerPipelineParsingCallback([](StringRef name, llvm::LoopPassManager &loops, auto) {
      if (name == "unroll-marked")
        loops.addPass(llvm::LoopFullUnrollPass(/*OptLevel=*/2, /*OnlyWhenForced=*/true));
      return name == "unroll-marked";
    });
    llvm::ModulePassManager manager;
    llvm::cantFail(passes.parsePassPipeline(manager, pipeline));
    return manager;
  });
}

std::string Backend::emit(llvm::Module &module, llvm::CodeGenFileType kind) {
  SmallVector<char, 0> bytes;
  {
    llvm::raw_svector_ostream stream(bytes);
    llvm::legacy::PassManager passes;
    if (machine->addPassesToEmitFile(passes, stream, nullptr, kind))
      llvm::report_fatal_error("LLVM cannot emit this kind of file");
    passes.run(module);
  }
  return {bytes.begin(), bytes.end()};
}
