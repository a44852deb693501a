// Lays a contraction's weights out in panels, the one stored form that every target reads. The new
// layout is just a map of the old, so folding constants does the work. Halves and bytes keep
// their type.

#include "compiler/constants/ConstantAnalysis.h"
#include "compiler/transforms/Passes.h"
#include "dialects/expr/Nests.h"
#include "dialects/expr/Replay.h"
#include "dialects/expr/Widening.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;
using prim::kPanelWidth;

static bool hasWeights(prim::ContractOp op, const ConstantAnalysis &constants) {
  ContractionAxes axes(op);
  Shape shape = joined(joined(axes.batchShape, axes.columns), indicesOf(op.getReduction()));
  return !op.getPacked() && !constants.isConstant(op) && constantsOf(shape) &&
         !product(shape).is(0) &&
         constants.isFixed(prim::yieldOf(op.getBody()).getValues()[1],
                           [](BlockArgument) { return true; });
}

/// The axes are the batch, the panel, those of the reduction, and the column within the panel.
static Tensor panelsOf(prim::ContractOp op, const ContractionAxes &axes, const Widening &widening) {
  Shape shape{product(axes.batchShape), ceilDiv(axes.columns, kPanelWidth)};
  shape = joined(joined(shape, indicesOf(op.getReduction())), Index(kPanelWidth));
  return map(shape, [&](Indices i) {
    Index column = min(i[1] * kPanelWidth + i.back(), axes.columns - 1);
    Shape indices = joined(axes.indicesAt(i[0], 0, column), i.drop_front(2).drop_back());
    return widening.undo(Replay(op.getBody(), indices).yielded(1));
  });
}

static void pack(prim::ContractOp op) {
  BuildScope scope(op);
  ContractionAxes axes(op);
  Widening widening = Widening::behind(prim::yieldOf(op.getBody()).getValues()[1]);
  Tensor panels = panelsOf(op, axes, widening);
  auto packed = beginNest<prim::ContractOp>(indicesOf(op.getExtents()),
                                            indicesOf(op.getReduction()), op.getDest());
  packed.setPacked(true);
  buildBody(packed, [&](Indices parallel, Indices reduced) {
    Shape batch =
        llvm::map_to_vector<4>(axes.batchAxes, [&](size_t axis) { return parallel[axis]; });
    Shape panel{linearize(batch, axes.batchShape), parallel.back() / kPanelWidth};
    return Exprs{
        Replay(op.getBody(), joined(parallel, reduced)).yielded(0),
        widening.apply(panels(joined(joined(panel, reduced), parallel.back() % kPanelWidth)))};
  });
  buildEpilogue(packed, [&](Indices parallel, const Expr &total) {
    return Replay(op.getEpilogue(), parallel, total).result();
  });
  replaceNest(op, packed);
}

static LogicalResult packWeights(ModuleOp module) {
  ConstantAnalysis constants(module);
  SmallVector<prim::ContractOp> contractions;
  module.walk([&](prim::ContractOp op) {
    if (hasWeights(op, constants))
      contractions.push_back(op);
  });
  llvm::for_each(contractions, pack);
  return success();
}

std::unique_ptr<Pass> tfaot::createPackWeights() {
  return modulePass<packWeights>("pack-weights", "Store the weights of contractions in panels");
}
