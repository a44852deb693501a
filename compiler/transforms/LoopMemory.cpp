#include "compiler/transforms/LoopMemory.h"

using namespace mlir;
using namespace tfaot;

Index LoopMemory::iteration() {
  if (counter)
    return *counter;
  {
    BuildScope before(loop);
    firstValues.push_back(Index(0).value());
  }
  BuildScope scope(OpBuilder::atBlockBegin(loop.getAfterBody()), loop.getLoc());
  Value variable = loop.getAfterBody()->addArgument(builder().getIndexType(), location());
  counter = Index::opaque(create<prim::ExtentOp>(variable));
  nextValues.push_back((*counter + 1).value());
  return *counter;
}

Tensor LoopMemory::remember(const Expr &isDue, Indices shape, function_ref<Tensor()> compute) {
  // Loops and branches pass flat tensors.
  auto flatten = [](const Tensor &x) -> Value {
    Type flat = RankedTensorType::get({ShapedType::kDynamic}, getElementTypeOrSelf(x.value()));
    return create<prim::ReshapeOp>(flat, x.value(), x.size().value());
  };
  auto branch = create<scf::IfOp>(RankedTensorType::get({}, builder().getF32Type()), isDue.value(),
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  Value kept = branch.getResult(0);
  Tensor fresh;
  {
    BuildScope scope(branch.thenBlock());
    fresh = compute();
    kept.setType(create<scf::YieldOp>(flatten(fresh)).getOperand(0).getType());
  }
  {
    BuildScope scope(branch.elseBlock());
    create<scf::YieldOp>(loop.getAfterBody()->addArgument(kept.getType(), location()));
  }
  {
    BuildScope before(loop);
    firstValues.push_back(flatten(emptyTensor(Index(0), fresh.dtype())));
  }
  nextValues.push_back(kept);
  return Tensor(create<prim::ReshapeOp>(tensorType(shape, getElementTypeOrSelf(kept)), kept,
                                        valuesOf(shape)));
}

void LoopMemory::finish() {
  if (firstValues.empty())
    return;
  BuildScope scope(loop);
  loop.getYieldOp().getResultsMutable().append(nextValues);
  for (Value first : firstValues)
    loop.getConditionOp().getArgsMutable().append(
        loop.getBeforeBody()->addArgument(first.getType(), location()));
  auto inits = llvm::to_vector(llvm::concat<Value>(llvm::to_vector(loop.getInits()), firstValues));
  auto wider = create<scf::WhileOp>(ValueRange(inits).getTypes(), inits);
  wider.getBefore().takeBody(loop.getBefore());
  wider.getAfter().takeBody(loop.getAfter());
  loop->replaceAllUsesWith(wider.getResults().drop_back(firstValues.size()));
  loop.erase();
}
