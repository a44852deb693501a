#include "compiler/lowering/TieGradientSums.h"

using namespace mlir;
using namespace tfaot;

static bool isNodeOf(graph::NodeOp op, StringRef kind, size_t inputCount) {
  return op && op.getKind() == kind && op.getInputs().size() == inputCount;
}

/// TensorFlow 1 negates the gradient of a subtrahend before it reshapes it.
static bool isOnlyReshaped(graph::NodeOp op) {
  return llvm::all_of(op->getUses(), [](OpOperand &use) {
    auto user = dyn_cast<graph::NodeOp>(use.getOwner());
    return (isNodeOf(user, "Reshape", 2) && use.getOperandNumber() == 0) ||
           (isNodeOf(user, "Neg", 1) && isOnlyReshaped(user));
  });
}

void tfaot::tieGradientSums(graph::SignatureOp signature) {
  signature.walk([](graph::NodeOp sum) {
    if (!isNodeOf(sum, "Sum", 2))
      return;
    Value axes = sum.getInputs()[1];
    auto source = axes.getDefiningOp<graph::NodeOp>();
    if (!isNodeOf(source, "BroadcastGradientArgs", 2))
      return;
    auto keepsDims = sum.getAttrs().getAs<BoolAttr>("keep_dims");
    if (!(keepsDims && keepsDims.getValue()) && !isOnlyReshaped(sum))
      return;
    unsigned own = axes == source.getResult(0) ? 0 : 1;
    sum.getInputsMutable().append({source.getInputs()[own], source.getInputs()[1 - own]});
  });
}
