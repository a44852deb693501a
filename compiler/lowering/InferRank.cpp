// Many real placeholders have no shape, but the ops that they feed often allow just one rank.

#include "compiler/lowering/OpTable.h"
#include "compiler/lowering/SignatureLowering.h"

using namespace mlir;
using namespace tfaot;

static bool returnsItsInput(graph::NodeOp op) {
  const OpEntry *entry = OpTable::get().find(op.getKind());
  return entry && entry->isIdentity && !op.getInputs().empty();
}

/// Whether `op` could get its rank from an operand other than `from`, as in `image * scale`.
static bool hasOtherSource(graph::NodeOp op, const SetVector<Value> &from) {
  return llvm::any_of(op.getInputs(), [&](Value operand) {
    auto node = operand.getDefiningOp<graph::NodeOp>();
    while (node && returnsItsInput(node))
      node = node.getInputs().front().getDefiningOp<graph::NodeOp>();
    // Constants and variables have a value.
    return !from.contains(operand) && !(node && node.getAttrs().contains("value"));
  });
}

std::optional<int64_t> tfaot::inferRank(graph::InputOp input) {
  SetVector<Value> sameRank;
  sameRank.insert(input);
  for (size_t next = 0; next < sameRank.size(); ++next) {
    for (OpOperand &use : sameRank[next].getUses()) {
      auto op = dyn_cast<graph::NodeOp>(use.getOwner());
      const OpEntry *entry = op ? OpTable::get().find(op.getKind()) : nullptr;
      if (!entry || use.getOperandNumber() >= op.getInputs().size())
        continue;
      if (auto need = entry->inputRanks.find(use.getOperandNumber());
          need != entry->inputRanks.end())
        return need->second;
      if (auto shape = op.getAttrs().getAs<DenseI64ArrayAttr>(entry->rankAttribute))
        return shape.size();
      if (entry->passesRank && op.getNumResults() == 1 && !hasOtherSource(op, sameRank))
        sameRank.insert(op.getResult(0));
    }
  }
  return std::nullopt;
}
