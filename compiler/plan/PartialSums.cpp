#include "compiler/plan/PartialSums.h"

#include "dialects/expr/Replay.h"
#include "targets/gpu/GpuKernel.h"

using namespace mlir;
using namespace tfaot;

static prim::Combiner combinerOf(prim::Nest nest) {
  auto reduce = dyn_cast<prim::ReduceOp>(*nest);
  return reduce ? reduce.getCombiner() : prim::Combiner::Add;
}

/// The splits are a new first axis. Terms past the end are replaced by the identity.
static Tensor buildPartialSums(prim::Nest nest, size_t axis, int64_t splits) {
  Shape reduced = indicesOf(nest.getReduction());
  Index whole = reduced[axis];
  reduced[axis] = asExtent(ceilDiv(whole, splits));
  TiledAxis terms{whole, splits};
  prim::Nest first =
      beginNestLike(nest, joined(Index(splits), indicesOf(nest.getExtents())), reduced, {});
  if (auto contraction = dyn_cast<prim::ContractOp>(*first); contraction && !(whole % splits).is(0))
    prim::unpack(contraction);
  buildBody(first, [&](Indices parallel, Indices own) {
    Index position = parallel.front() * reduced[axis] + own[axis];
    Shape term(own);
    term[axis] = terms.clamp(position);
    Exprs values = Replay(nest.getBody(), joined(parallel.drop_front(), term)).terms();
    for (Expr &value : values)
      value = select(terms.contains(position), value, identityOf(combinerOf(nest), value.type()));
    return values;
  });
  buildEpilogue(first, [](Indices, const Expr &total) { return Placed{total}; });
  return Tensor(first->getResult(0));
}

Value tfaot::buildSplitK(prim::Nest nest, size_t axis, int64_t splits) {
  Tensor sums = buildPartialSums(nest, axis, splits);
  auto second =
      beginNest<prim::ReduceOp>(indicesOf(nest.getExtents()), Index(splits), nest.getDest());
  second.setCombiner(combinerOf(nest));
  buildBody(second,
            [&](Indices parallel, Indices part) { return Exprs{sums(joined(part, parallel))}; });
  buildEpilogue(second, [&](Indices parallel, const Expr &total) {
    return Replay(nest.getEpilogue(), parallel, total).result();
  });
  return second;
}
