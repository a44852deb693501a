#include "compiler/lowering/SubgraphFlags.h"

#include "dialects/support/Calls.h"
#include "dialects/support/Elements.h"
#include "dialects/support/Ports.h"

using namespace mlir;
using namespace tfaot;

SubgraphFlags::SubgraphFlags(graph::SignatureOp signature, func::FuncOp function)
    : ofInputs(getNumbers(signature, kInputSubgraphsAttr)),
      ofFetches(getNumbers(signature, kFetchSubgraphsAttr)) {
  MLIRContext *context = function.getContext();
  auto count = static_cast<int32_t>(signature->getAttrOfType<ArrayAttr>(kSubgraphNeedsAttr).size());
  (void)function.insertArgument(
      function.getNumArguments(), RankedTensorType::get({count}, storageType(DType::Bool, context)),
      Port{"flags", DType::Bool}.toAttributes(context), function.getLoc());
  Tensor given(function.getArguments().back(), DType::Bool);
  for (int32_t subgraph : llvm::seq(count))
    numbers[flags.emplace_back(given(Index(subgraph))).value()] = subgraph;
}

Path SubgraphFlags::whereNeeded(Operation *op) const {
  auto subgraph = op && !flags.empty() ? op->getAttrOfType<IntegerAttr>(kSubgraphAttr) : nullptr;
  return subgraph ? Path(flags[subgraph.getInt()], true) : Path();
}

Path SubgraphFlags::whereFetched(size_t fetch) const {
  return flags.empty() ? Path() : Path(flags[ofFetches[fetch]], true);
}

int32_t SubgraphFlags::subgraphOfBranch(Operation *op) const {
  auto branch = dyn_cast_if_present<scf::IfOp>(op);
  return branch && isa<func::FuncOp>(op->getParentOp())
             ? numbers.lookup_or(branch.getCondition(), -1)
             : -1;
}

bool SubgraphFlags::runsWheneverInputIsNeeded(Block *block, size_t input) const {
  return !flags.empty() && subgraphOfBranch(block->getParentOp()) == ofInputs[input];
}

/// Where a subgraph is skipped, its branch passes on the variables that it would have assigned to,
/// which takes a copy. If nothing reads that, the runtime may as well ignore the assignment.
/// Returns the subgraph, or -1.
int32_t SubgraphFlags::dropCopyOfVariable(Value next, size_t variable) const {
  next = prim::withoutReshapes(next);
  int32_t subgraph = subgraphOfBranch(next.getDefiningOp());
  if (subgraph < 0 || prim::usesThroughReshapes(next).size() != 1)
    return -1;
  auto branch = next.getDefiningOp<scf::IfOp>();
  OpOperand &skipped = branch.elseYield()->getOpOperand(cast<OpResult>(next).getResultNumber());
  auto old = dyn_cast<BlockArgument>(prim::withoutReshapes(skipped.get()));
  auto function = cast<func::FuncOp>(branch->getParentOp());
  if (!old ||
      Port::fromAttributes(function.getArgAttrDict(old.getArgNumber())).variable != variable)
    return -1;
  BuildScope scope(branch.elseYield());
  skipped.set(create<prim::EmptyOp>(skipped.get().getType(), valuesOf(shapeOf(skipped.get()))));
  return subgraph;
}

void SubgraphFlags::finish(func::FuncOp function, size_t variableCount) const {
  SmallVector<int32_t> skips;
  for (auto [subgraph, flag] : llvm::enumerate(flags))
    if (!flag.value().use_empty())
      skips.push_back(static_cast<int32_t>(subgraph));
  setNumbers(function, kSkipsAttr, skips);

  SmallVector<int32_t> ofVariables(variableCount, -1);
  for (OpOperand &result : function.front().getTerminator()->getOpOperands())
    if (std::optional<size_t> variable = variableAssignedBy(result))
      ofVariables[*variable] = dropCopyOfVariable(result.get(), *variable);
  setNumbers(function, kVariableSubgraphsAttr, ofVariables);
}
