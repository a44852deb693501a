#include "targets/cpu/OptimizeKernels.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopStrengthReduce.h"

constexpr llvm::StringLiteral kPasses =
    "cgscc(inline),globaldce,"
    "function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop-mssa(loop-rotate,licm,simple-loop-unswitch),loop(indvars,loop-deletion),"
    "early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg)";

constexpr size_t kMaxShortLoopInstructions = 64;

/// In a long loop without accumulators, such as a Winograd transform, addresses are a small part of
/// the work. There are dozens of them, and the search for their best form is slow.
static bool gainsFromStrengthReduction(const llvm::Loop &loop) {
  size_t instructions = 0;
  for (const llvm::BasicBlock *block : loop.blocks())
    instructions += block->size();
  return instructions <= kMaxShortLoopInstructions ||
         llvm::hasNItemsOrMore(loop.getHeader()->phis(), 2);
}

namespace {

struct ReduceStrengthWhereItPays : llvm::PassInfoMixin<ReduceStrengthWhereItPays> {
  static llvm::PreservedAnalyses run(llvm::Loop &loop, llvm::LoopAnalysisManager &analyses,
                                     llvm::LoopStandardAnalysisResults &results,
                                     llvm::LPMUpdater &updater) {
    if (!loop.isInnermost() || !gainsFromStrengthReduction(loop))
      return llvm::PreservedAnalyses::all();
    return llvm::LoopStrengthReducePass().run(loop, analyses, results, updater);
  }
};

} // namespace

void tfaot::optimizeKernels(llvm::Module &kernels, Backend &backend) {
  backend.optimize(kernels, [](llvm::PassBuilder &builder) {
    llvm::ModulePassManager passes;
    llvm::cantFail(builder.parsePassPipeline(passes, kPasses));
    passes.addPass(llvm::createModuleToFunctionPassAdaptor(
        llvm::createFunctionToLoopPassAdaptor(ReduceStrengthWhereItPays())));
    return passes;
  });
  // The schedules order instructions with care. LLVM would put loads first and chains one after
  // another.
  backend.skipEmitPasses({"Machine Instruction Scheduler", "Loop Strength Reduction"});
}
