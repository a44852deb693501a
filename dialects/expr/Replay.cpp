#include "dialects/expr/Replay.h"

using namespace mlir;
using namespace tfaot;

Expr Replay::Hooks::read(const Access &access) {
  return Tensor(access.source).readIf(access.guard, access.indices, access.fill);
}

void Replay::Hooks::check(prim::CheckOp op, const Expr &condition) {
  tfaot::check(condition, op.getMessage());
}

static Replay::Hooks &plainHooks() {
  static Replay::Hooks hooks;
  return hooks;
}

Replay::Replay(Region &region, Indices indices, const Expr &total, Hooks &hooks)
    : block(region.front()), hooks(hooks), arguments(indices) {
  if (total.exists())
    values[block.getArguments().back()] = total.value();
}

Replay::Replay(Region &region, Indices indices, const Expr &total)
    : Replay(region, indices, total, plainHooks()) {}

Index Replay::index(Value original) {
  return Index::of(original, [&](Value leaf) -> std::optional<Index> {
    if (leaf.getParentBlock() != &block)
      return hooks.captureIndex(leaf);
    if (auto argument = dyn_cast<BlockArgument>(leaf))
      return arguments[argument.getArgNumber()];
    auto known = values.find(leaf);
    Expr expr = known != values.end() ? known->second : evaluate(leaf.getDefiningOp());
    values[leaf] = expr;
    return expr.isVector() ? Index::opaque(expr.value()) : Index::of(expr.value());
  });
}

Expr Replay::value(Value original) {
  if (auto known = values.find(original); known != values.end())
    return known->second;
  Expr expr;
  if (original.getType().isIndex())
    expr = index(original);
  else if (original.getParentBlock() != &block)
    expr = hooks.capture(original);
  else
    expr = evaluate(original.getDefiningOp());
  return values[original] = expr.value();
}

Access Replay::access(prim::ReadOp read) {
  Access access{read.getSource()};
  for (Value place : read.getIndices())
    access.indices.push_back(index(place));
  access.guard = read.getGuard() ? value(read.getGuard()) : boolean(true);
  access.fill = read.getGuard() ? value(read.getFill()) : Expr(0).to(read.getType());
  return access;
}

Expr Replay::evaluate(Operation *op) {
  if (auto read = dyn_cast<prim::ReadOp>(op)) {
    Access operands = access(read);
    return operands.guard.isFalse() ? operands.fill : hooks.read(operands);
  }
  if (auto test = dyn_cast<arith::CmpIOp>(op); test && test.getLhs().getType().isIndex())
    return compare(test);
  return copy(op);
}

Expr Replay::compare(arith::CmpIOp op) {
  using enum arith::CmpIPredicate;
  Index a = index(op.getLhs());
  Index b = index(op.getRhs());
  switch (op.getPredicate()) {
  case eq:
    return a == b;
  case ne:
    return a != b;
  case slt:
    return a < b;
  case sle:
    return a <= b;
  case sgt:
    return a > b;
  case sge:
    return a >= b;
  default:
    return copy(op);
  }
}

Expr Replay::copy(Operation *op) {
  Exprs operands;
  int64_t lanes = 1;
  for (Value operand : op->getOperands()) {
    operands.push_back(value(operand));
    lanes = std::max(lanes, operands.back().lanes());
  }
  for (Expr &operand : operands)
    operand = operand.splat(lanes);
  // Spare lanes lie beyond the bounds that may have proved a divisor not to be 0.
  if (lanes > 1 && isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(op))
    operands[1] = select(operands[1] == 0, 1, operands[1]);

  Operation *clone = op->cloneWithoutRegions();
  clone->setOperands(valuesOf(operands));
  clone->getResult(0).setType(withLanes(op->getResult(0).getType(), lanes));
  builder().insert(clone);
  SmallVector<Value> folded;
  if (isa<arith::ConstantOp>(clone) || failed(builder().tryFold(clone, folded)) || folded.empty())
    return clone->getResult(0);
  clone->erase();
  return folded.front();
}

Expr Replay::yielded(size_t number) {
  return value(cast<prim::YieldOp>(block.getTerminator()).getValues()[number]);
}

Exprs Replay::terms() {
  for (auto op : block.getOps<prim::CheckOp>())
    hooks.check(op, value(op.getCondition()));
  Exprs results;
  for (Value term : cast<prim::YieldOp>(block.getTerminator()).getValues())
    results.push_back(value(term));
  return results;
}

Placed Replay::result() {
  Placed placed{terms().front()};
  for (Value place : cast<prim::YieldOp>(block.getTerminator()).getPlace())
    placed.place.push_back(index(place));
  return placed;
}

Shape tfaot::joined(Indices parallel, Indices reduced) {
  Shape indices(parallel);
  llvm::append_range(indices, reduced);
  return indices;
}

Expr tfaot::readFlat(const Access &access) {
  bool isGuarded = !access.guard.isTrue();
  return create<prim::ReadOp>(getElementTypeOrSelf(access.source), access.source,
                              valuesOf(access.indices), isGuarded ? access.guard.value() : Value(),
                              isGuarded ? access.fill.value() : Value())
      .getResult();
}
