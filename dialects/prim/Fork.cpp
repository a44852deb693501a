#include "dialects/prim/Fork.h"

#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace tfaot;

prim::ForkOp prim::convertToFork(scf::IfOp branch) {
  IRRewriter rewriter(branch);
  auto fork =
      ForkOp::create(rewriter, branch.getLoc(), branch.getResultTypes(), branch.getCondition());
  for (auto [form, arm] : llvm::zip_equal(fork->getRegions(), branch->getRegions())) {
    form.takeBody(arm);
    Operation *yield = form.front().getTerminator();
    rewriter.setInsertionPoint(yield);
    rewriter.replaceOpWithNewOp<YieldOp>(yield, yield->getOperands(), ValueRange());
  }
  rewriter.replaceOp(branch, fork);
  return fork;
}

SmallVector<prim::ForkOp> prim::forksIn(Operation *root) {
  SmallVector<ForkOp> forks;
  root->walk([&](ForkOp fork) { forks.push_back(fork); });
  return forks;
}

static void convertToBranch(prim::ForkOp fork) {
  IRRewriter rewriter(fork);
  auto branch = scf::IfOp::create(rewriter, fork.getLoc(), fork.getResultTypes(),
                                  fork.getCondition(), /*addThenBlock=*/false,
                                  /*addElseBlock=*/false);
  for (auto [arm, form] : llvm::zip_equal(branch->getRegions(), fork->getRegions())) {
    arm.takeBody(form);
    prim::YieldOp yield = prim::yieldOf(arm);
    rewriter.setInsertionPoint(yield);
    rewriter.replaceOpWithNewOp<scf::YieldOp>(yield, yield.getValues());
  }
  rewriter.replaceOp(fork, branch);
}

void prim::resolveFork(ForkOp fork, bool isGpu) {
  if (isGpu && !matchPattern(fork.getCondition(), m_One()))
    return convertToBranch(fork);
  Region &form = isGpu ? fork.getParallel() : fork.getSerial();
  YieldOp yield = yieldOf(form);
  IRRewriter rewriter(fork);
  rewriter.inlineBlockBefore(&form.front(), fork);
  rewriter.replaceOp(fork, yield.getValues());
  rewriter.eraseOp(yield);
}
