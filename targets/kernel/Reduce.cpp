#include "targets/kernel/Reduce.h"

#include "dialects/expr/Replay.h"

using namespace mlir;
using namespace tfaot;

Expr tfaot::accumulate(prim::Combiner combiner, const Expr &total, const Expr &term) {
  auto product = term.value().getDefiningOp<arith::MulFOp>();
  if (product && combiner == prim::Combiner::Add)
    return mulAdd(product.getLhs(), product.getRhs(), total);
  return combine(combiner, total, term);
}

Exprs tfaot::reduceBlocks(prim::Combiner combiner, Indices blocks, Carried identities,
                          function_ref<Exprs(Indices)> body) {
  if (combiner == prim::Combiner::Add)
    return sumBlocks(blocks, identities, body);
  if (product(blocks).is(1))
    return body(Shape(blocks.size()));
  return forEach(blocks, identities, [&](Indices block, Carried sofar) {
    Exprs totals = body(block);
    for (auto [total, before] : llvm::zip_equal(totals, sofar))
      total = combine(combiner, before, total);
    return totals;
  });
}

Exprs tfaot::reduceTerms(prim::Combiner combiner, Indices terms, Carried identities,
                         function_ref<Exprs(Indices, Carried)> body) {
  return combiner == prim::Combiner::Add ? sumTerms(terms, identities, body)
                                         : forEach(terms, identities, body);
}
