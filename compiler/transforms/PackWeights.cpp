// Chooses the contractions whose right operand is read from panels: where it is constant, or the
// same in each iteration of a loop.

#include "compiler/constants/ConstantAnalysis.h"
#include "compiler/transforms/Panels.h"
#include "compiler/transforms/Passes.h"
#include "compiler/transforms/TiedTables.h"
#include "dialects/expr/Replay.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

/// Dot products are so much faster that bytes are packed even if that must be done in each run.
/// Otherwise a single column is not, since its panel would be all padding.
static bool needsPanels(prim::ContractOp op, const ConstantAnalysis &constants) {
  ContractionAxes axes(op);
  Shape shape = joined(axes.columns, indicesOf(op.getReduction()));
  if (op.getPacked() || constants.isConstant(op) || product(shape).constant() <= 0)
    return false;
  return multipliesBytes(op) || (!axes.columns.is(1) && product(axes.batchShape).constant() > 0 &&
                                 constants.isFixed(prim::yieldOf(op.getBody()).getValues()[1],
                                                   [](BlockArgument) { return true; }));
}

/// The outermost loop that changes nothing of the right operand, or null. Its sizes are static, so
/// it can be read before any of the loop's checks.
static Operation *findLoopAround(prim::ContractOp op) {
  prim::ReadOp read = prim::rightRead(op);
  ContractionAxes axes(op);
  Shape shape = joined(joined(axes.batchShape, axes.columns), indicesOf(op.getReduction()));
  auto isOuter = [&](Value leaf) {
    return !isa<BlockArgument>(leaf) || leaf.getParentRegion() != &op.getBody();
  };
  if (op.getPacked() || !read || read.getGuard() || product(shape).constant() <= 0 ||
      axes.columns.is(1) || !read.getSource().getType().hasStaticShape() ||
      positionOf(read).anyLeaf(isOuter))
    return nullptr;
  Operation *outermost = nullptr;
  for (auto loop = op->getParentOfType<scf::WhileOp>();
       loop && !loop->isAncestor(read.getSource().getParentBlock()->getParentOp());
       loop = loop->getParentOfType<scf::WhileOp>())
    outermost = loop;
  return outermost;
}

static LogicalResult packWeights(ModuleOp module) {
  ConstantAnalysis constants(module);
  SmallVector<std::pair<prim::ContractOp, Operation *>> chosen;
  module.walk([&](prim::ContractOp op) {
    if (needsPanels(op, constants))
      chosen.emplace_back(op, op);
    else if (Operation *loop = constants.isConstant(op) ? nullptr : findLoopAround(op))
      chosen.emplace_back(op, loop);
  });
  for (auto [op, place] : chosen) {
    if (std::optional<TiedTable> table = TiedTable::of(op))
      table->pack(op);
    else
      packRightOperand(op, place);
  }
  return success();
}

std::unique_ptr<Pass> tfaot::createPackWeights() {
  return modulePass<packWeights>("pack-weights", "Store the weights of contractions in panels");
}
