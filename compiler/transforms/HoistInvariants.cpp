// Loop-invariant code motion for tensors, such as the keys that a decoder attends to. They are
// computed in the loop's first iteration and kept, so a loop that never starts computes nothing.

#include "compiler/constants/ConstantAnalysis.h"
#include "compiler/transforms/LoopAnalysis.h"
#include "compiler/transforms/LoopMemory.h"
#include "compiler/transforms/Passes.h"
#include "dialects/prim/DeadOps.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

/// Views and plain arithmetic are fused into their readers, where they cost next to nothing.
static bool isCostly(Operation *op) {
  auto map = dyn_cast<prim::MapOp>(op);
  if (!map)
    return prim::isPrimitive(op) || isa<prim::ForkOp>(op);
  return llvm::any_of(map.getEpilogue().getOps(),
                      [](Operation &step) { return isa<math::MathDialect>(step.getDialect()); });
}

/// A fork's results are flat, and get their shapes from reshapes.
static bool givesNewTensors(Operation &op) {
  auto reshape = dyn_cast<prim::ReshapeOp>(op);
  return reshape ? isa_and_present<prim::ForkOp>(reshape.getSource().getDefiningOp())
                 : prim::isPrimitive(&op);
}

/// The costly tensors that do not change, and are used by something that does.
static SmallVector<Value> invariantsOf(scf::WhileOp loop, const LoopAnalysis &analysis,
                                       const ConstantAnalysis &constants) {
  Block *body = loop.getAfterBody();
  auto changes = [&](OpOperand *use) {
    Operation *user = body->findAncestorOpInBlock(*use->getOwner());
    return user->getNumResults() == 0 || isa<prim::ReadOp>(user) ||
           analysis.changeOf(user->getResult(0)) != Change::None;
  };
  auto isWork = [&](Operation *op) {
    return isCostly(op) && !constants.isConstant(op->getResult(0));
  };
  SmallVector<Value> found;
  for (Operation &op : llvm::make_filter_range(*body, givesNewTensors))
    for (Value tensor : op.getResults())
      if (analysis.changeOf(tensor) == Change::None &&
          llvm::any_of(prim::usesThroughReshapes(tensor), changes) &&
          llvm::any_of(analysis.sliceOf(tensor), isWork))
        found.push_back(tensor);
  return found;
}

static void hoistFrom(scf::WhileOp loop, const ConstantAnalysis &constants) {
  LoopAnalysis analysis(loop);
  LoopMemory memory(loop);
  // In order, so that each finds those before it remembered.
  for (Value tensor : invariantsOf(loop, analysis, constants)) {
    BuildScope scope(tensor.getDefiningOp());
    Tensor kept = memory.remember(memory.iteration() == 0, shapeOf(tensor), [&] {
      IRMapping copies;
      for (Operation *op : analysis.sliceOf(tensor))
        if (!isa<arith::ConstantOp>(op))
          builder().clone(*op, copies);
      return Tensor(copies.lookup(tensor));
    });
    tensor.replaceAllUsesWith(kept.value());
  }
  memory.finish();
}

static LogicalResult hoistInvariants(ModuleOp module) {
  ConstantAnalysis constants(module);
  SmallVector<scf::WhileOp> loops = hostLoopsIn(module);
  for (scf::WhileOp loop : loops)
    hoistFrom(loop, constants);
  if (!loops.empty())
    eraseDeadOps(module);
  return success();
}

std::unique_ptr<Pass> tfaot::createHoistInvariants() {
  return modulePass<hoistInvariants>("hoist-invariants",
                                     "Compute once what is the same in every iteration of a loop");
}
