#include "targets/kernel/ExpandIndices.h"

#include "dialects/expr/Index.h"
#include "dialects/prim/Prim.h"

using namespace mlir;
using namespace tfaot;

static Expr expand(prim::IndexOp op, bool isNonNegative) {
  Expr a = op.getLhs();
  Expr b = op.getRhs();
  if (op.getFunction() == prim::IndexFunction::Broadcast)
    return select(a == 1, b, a);
  bool divides = op.getFunction() == prim::IndexFunction::Div;
  b = max(b, 1);
  if (isNonNegative) {
    a = Expr(a.value(), /*isUnsigned=*/true);
    return divides ? a / b : a % b;
  }
  Expr remainder = a % b;
  Expr roundedUp = remainder < 0;
  if (!divides)
    return select(roundedUp, remainder + b, remainder);
  Expr quotient = a / b;
  return select(roundedUp, quotient - 1, quotient);
}

void tfaot::expandIndices(Operation *root) {
  // The algebra cannot read the expansions, so all is proved before anything is expanded.
  SmallVector<std::pair<prim::IndexOp, bool>> calls;
  root->walk(
      [&](prim::IndexOp op) { calls.emplace_back(op, Index::of(op.getLhs()).isNonNegative()); });
  for (auto [op, isNonNegative] : calls) {
    BuildScope scope(op);
    op.replaceAllUsesWith(expand(op, isNonNegative).value());
    op.erase();
  }
  root->walk([](prim::ExtentOp op) {
    BuildScope scope(op);
    op.replaceAllUsesWith(max(Expr(op.getSize()), 0).value());
    op.erase();
  });
}
