#include "compiler/transforms/LoopAnalysis.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace tfaot;

static bool holdsTensor(Value value) { return isa<RankedTensorType>(value.getType()); }

static SetVector<Value> inputsOf(Operation *op) {
  SetVector<Value> used(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  return used;
}

/// `formula` and all that it is computed from within its nest, up to the values from outside.
static SetVector<Value> ingredientsOf(Value formula) {
  SetVector<Value> used;
  used.insert(formula);
  for (size_t next = 0; next < used.size(); ++next)
    if (Operation *op = used[next].getDefiningOp(); op && prim::enclosingPrimitive(op))
      used.insert_range(op->getOperands());
  return used;
}

LoopAnalysis::LoopAnalysis(scf::WhileOp loop) : loop(loop) {
  for (BlockArgument variable : loop.getAfterArguments())
    changes[variable] = strideOf(variable) ? Change::Predictable : Change::Unpredictable;
  for (Operation &op : loop.getAfterBody()->without_terminator()) {
    Change change = classify(&op);
    for (Value result : op.getResults())
      changes[result] = change;
  }
}

Change LoopAnalysis::changeOf(Value value) const { return changes.lookup(value); }

Change LoopAnalysis::changeOfFormula(Value formula) const {
  Change maximum = Change::None;
  for (Value value : ingredientsOf(formula))
    maximum = std::max(maximum, changeOf(value));
  return maximum;
}

bool LoopAnalysis::moves(Value formula) const {
  return llvm::any_of(ingredientsOf(formula), [&](Value value) {
    return !holdsTensor(value) && changeOf(value) != Change::None;
  });
}

Change LoopAnalysis::classify(Operation *op) const {
  if (isa<scf::WhileOp, scf::IfOp>(op))
    return Change::Unpredictable;
  Change maximum = Change::None;
  for (Value value : inputsOf(op))
    maximum = std::max(maximum, changeOf(value));
  if (maximum != Change::Predictable)
    return maximum;
  if (llvm::none_of(op->getResults(), holdsTensor))
    return isPure(op) ? maximum : Change::Unpredictable;
  bool keepsShape = llvm::all_of(op->getOperands(), [&](Value operand) {
    return holdsTensor(operand) || changeOf(operand) == Change::None;
  });
  auto nest = dyn_cast<prim::Nest>(op);
  bool isSafe = nest ? isSafeEarly(nest) : isa<prim::ReshapeOp>(op);
  return keepsShape && isSafe ? maximum : Change::Unpredictable;
}

/// The host's checks have been made for the present iteration alone.
bool LoopAnalysis::isSafeEarly(prim::Nest nest) const {
  auto anyMoves = [&](ValueRange values) {
    return llvm::any_of(values, [&](Value value) { return moves(value); });
  };
  auto isSafe = [&](Operation &op) {
    if (auto read = dyn_cast<prim::ReadOp>(op))
      return !read.getGuard() || !(moves(read.getGuard()) || anyMoves(read.getIndices()));
    return isPure(&op);
  };
  return llvm::all_of(nest.getBody().getOps(), isSafe) &&
         llvm::all_of(nest.getEpilogue().getOps(), isSafe) &&
         !anyMoves(prim::yieldOf(nest.getEpilogue()).getPlace());
}

std::optional<int64_t> LoopAnalysis::strideOf(BlockArgument variable) const {
  Operation *step = loop.getYieldOp().getOperand(variable.getArgNumber()).getDefiningOp();
  if (!isa_and_present<arith::AddIOp, arith::SubIOp>(step) || step->getOperand(0) != variable)
    return std::nullopt;
  std::optional<int64_t> amount = Expr(step->getOperand(1)).constant();
  if (!amount || !llvm::isInt<32>(*amount))
    return std::nullopt;
  return isa<arith::AddIOp>(step) ? *amount : -*amount;
}

Shape LoopAnalysis::limits() const {
  Shape found;
  // A loop's first variable is its condition.
  SmallVector<Value> conditions{loop.getYieldOp().getOperand(0)};
  while (!conditions.empty()) {
    Value condition = conditions.pop_back_val();
    if (auto both = condition.getDefiningOp<arith::AndIOp>())
      llvm::append_range(conditions, both->getOperands());
    auto test = condition.getDefiningOp<arith::CmpIOp>();
    if (!test || test.getPredicate() != arith::CmpIPredicate::slt ||
        changeOf(test.getRhs()) != Change::None)
      continue;
    for (auto [first, variable, next] :
         llvm::zip(loop.getInits(), loop.getAfterArguments(), loop.getYieldOp().getOperands()))
      if (next == test.getLhs() && strideOf(variable) > 0)
        found.push_back(
            ceilDiv(Index::of(Expr(test.getRhs())) - Index::of(Expr(first)), *strideOf(variable)));
  }
  return found;
}

SmallVector<Operation *> LoopAnalysis::sliceOf(Value tensor) const {
  SetVector<Operation *> found;
  found.insert(tensor.getDefiningOp());
  for (size_t next = 0; next < found.size(); ++next)
    for (Value input : inputsOf(found[next]))
      if (holdsTensor(input) && changes.contains(input) && changeOf(input) == changeOf(tensor))
        found.insert(input.getDefiningOp());
  SmallVector<Operation *> ops(found.begin(), found.end());
  llvm::sort(ops, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  return ops;
}

SmallVector<scf::WhileOp> tfaot::hostLoopsIn(ModuleOp module) {
  SmallVector<scf::WhileOp> loops;
  module.walk([&](scf::WhileOp loop) {
    if (!prim::enclosingPrimitive(loop))
      loops.push_back(loop);
  });
  return loops;
}
