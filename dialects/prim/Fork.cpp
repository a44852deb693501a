#include "dialects/prim/Fork.h"

#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace tfaot;

constexpr StringLiteral kForkAttr = "prim.fork";

bool prim::isFork(Operation *op) {
  return isa_and_present<scf::IfOp>(op) && op->hasAttr(kForkAttr);
}

void prim::markAsFork(scf::IfOp branch) {
  branch->setAttr(kForkAttr, UnitAttr::get(branch.getContext()));
}

SmallVector<scf::IfOp> prim::forksIn(Operation *root) {
  SmallVector<scf::IfOp> forks;
  root->walk([&](scf::IfOp branch) {
    if (isFork(branch))
      forks.push_back(branch);
  });
  return forks;
}

void prim::resolveFork(scf::IfOp fork, bool isWide) {
  if (isWide && !matchPattern(fork.getCondition(), m_One())) {
    fork->removeAttr(kForkAttr);
    return;
  }
  Block *arm = isWide ? fork.thenBlock() : fork.elseBlock();
  Operation *yield = arm->getTerminator();
  IRRewriter rewriter(fork);
  rewriter.inlineBlockBefore(arm, fork);
  rewriter.replaceOp(fork, yield->getOperands());
  rewriter.eraseOp(yield);
}
