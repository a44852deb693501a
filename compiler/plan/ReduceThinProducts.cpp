// Turns a contraction into a reduction where a microkernel, whose vectors lie along the columns,
// would not serve it: it has one column, or one row and a right operand that lies along its terms.

#include "compiler/plan/Passes.h"
#include "dialects/expr/Nests.h"
#include "dialects/expr/Replay.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

static bool isThin(prim::ContractOp op) {
  ContractionAxes axes(op);
  if (op.getPacked() || op.getReduction().empty())
    return false;
  if (axes.columns.is(1))
    return true;
  prim::ReadOp right = prim::rightRead(op);
  std::optional<Index> stride =
      right ? positionOf(right).strideOf(op.getBody().getArguments().back()) : std::nullopt;
  return product(axes.rowShape).is(1) && stride && stride->is(1);
}

static void convertToReduction(prim::ContractOp op) {
  BuildScope scope(op);
  auto sum = beginNest<prim::ReduceOp>(indicesOf(op.getExtents()), indicesOf(op.getReduction()),
                                       op.getDest());
  sum.setCombiner(prim::Combiner::Add);
  buildBody(sum, [&](Indices parallel, Indices reduced) {
    Exprs operands = Replay(op.getBody(), joined(parallel, reduced)).terms();
    return Exprs{operands[0] * operands[1]};
  });
  buildEpilogue(sum, [&](Indices parallel, const Expr &total) {
    return Replay(op.getEpilogue(), parallel, total).result();
  });
  replaceNest(op, sum);
}

static LogicalResult reduceThinProducts(ModuleOp module) {
  module.walk([](prim::ContractOp op) {
    if (isThin(op))
      convertToReduction(op);
  });
  return success();
}

std::unique_ptr<Pass> tfaot::createReduceThinProducts() {
  return modulePass<reduceThinProducts>("reduce-thin-products",
                                        "Turn products with a vector into reductions");
}
