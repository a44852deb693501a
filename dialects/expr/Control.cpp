#include "dialects/expr/Control.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace tfaot;

/// `values`, with the signs of `models`.
static Exprs signedLike(ValueRange values, Carried models) {
  Exprs exprs;
  for (auto [value, model] : llvm::zip_equal(values, models))
    exprs.emplace_back(value, model.isUnsigned());
  return exprs;
}

void tfaot::forRange(const Index &begin, const Index &end, function_ref<void(Index)> body) {
  forRange(begin, end, {}, [&](const Index &index, Carried) {
    body(index);
    return Exprs();
  });
}

Exprs tfaot::forRange(const Index &begin, const Index &end, Carried initial,
                      function_ref<Exprs(Index, Carried)> body) {
  if ((begin - end).isNonNegative())
    return Exprs(initial);
  if ((end - begin).is(1))
    return body(begin, initial);
  SmallVector<Value> bounds = valuesOf(Indices{begin, end, 1});
  auto loop = create<scf::ForOp>(bounds[0], bounds[1], bounds[2], valuesOf(initial),
                                 [](OpBuilder &, Location, Value, ValueRange) {});
  BuildScope scope(loop.getBody());
  Index index = Index::opaque(loop.getInductionVar());
  create<scf::YieldOp>(valuesOf(body(index, signedLike(loop.getRegionIterArgs(), initial))));
  return signedLike(loop.getResults(), initial);
}

void tfaot::forIndependent(const Index &begin, const Index &end, function_ref<void(Index)> body) {
  if ((begin + 1 - end).isNonNegative())
    return forRange(begin, end, body);
  SmallVector<Value> bounds = valuesOf(Indices{begin, end, 1});
  auto loop = create<scf::ParallelOp>(bounds[0], bounds[1], bounds[2]);
  BuildScope scope(loop.getBody()->getTerminator());
  body(Index::opaque(loop.getInductionVars().front()));
}

Exprs tfaot::forEach(Indices shape, Carried initial, function_ref<Exprs(Indices, Carried)> body) {
  if (shape.empty())
    return body({}, initial);
  return forEach(shape.drop_back(), initial, [&](Indices outer, Carried values) {
    return forRange(0, shape.back(), values, [&](const Index &inner, Carried innerValues) {
      Shape indices(outer);
      indices.push_back(inner);
      return body(indices, innerValues);
    });
  });
}

Exprs tfaot::whileLoop(Carried initial, function_ref<Expr(Carried)> condition,
                       function_ref<Exprs(Carried)> body) {
  SmallVector<Value> values = valuesOf(initial);
  SmallVector<Type> types(ValueRange(values).getTypes());
  auto loop = create<scf::WhileOp>(types, values);
  {
    Block *before = addBlock(loop.getBefore(), types);
    BuildScope scope(before);
    Expr goOn = condition(signedLike(before->getArguments(), initial));
    create<scf::ConditionOp>(goOn.value(), before->getArguments());
  }
  Block *after = addBlock(loop.getAfter(), types);
  BuildScope scope(after);
  create<scf::YieldOp>(valuesOf(body(signedLike(after->getArguments(), initial))));
  return signedLike(loop.getResults(), initial);
}

void tfaot::ifThen(const Expr &condition, function_ref<void()> body) {
  if (condition.constant()) {
    if (condition.isTrue())
      body();
    return;
  }
  auto branch = create<scf::IfOp>(condition.value(), /*withElseRegion=*/false);
  BuildScope scope(OpBuilder(branch.thenYield()), location());
  body();
}

Exprs tfaot::ifElse(const Expr &condition, function_ref<Exprs()> whenTrue,
                    function_ref<Exprs()> whenFalse) {
  if (condition.constant())
    return condition.isTrue() ? whenTrue() : whenFalse();
  // The arms are built in place, where they can see what encloses them, before the types are known.
  auto draft = create<scf::IfOp>(TypeRange(), condition.value(), true, true);
  Exprs results;
  for (auto [arm, body] : llvm::zip_equal(draft->getRegions(), std::array{whenTrue, whenFalse})) {
    BuildScope scope(&arm.front());
    results = body();
    create<scf::YieldOp>(valuesOf(results));
  }
  auto branch =
      create<scf::IfOp>(draft.thenYield().getOperandTypes(), condition.value(), false, false);
  branch.getThenRegion().takeBody(draft.getThenRegion());
  branch.getElseRegion().takeBody(draft.getElseRegion());
  draft.erase();
  return signedLike(branch.getResults(), results);
}
