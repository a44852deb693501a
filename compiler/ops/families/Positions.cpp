#include "compiler/ops/families/Positions.h"

#include "compiler/ops/HostValues.h"
#include "compiler/ops/families/Axes.h"
#include "compiler/ops/families/Operands.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

Index tfaot::indexOnHost(const Tensor &x) { return Index::of(hostElements(x).front()); }

void tfaot::requireAll(const Node &node, Indices shape, function_ref<Expr(Indices)> holds,
                       const Twine &reason) {
  Tensor all = reduce(Combiner::Min, {}, product(shape),
                      [&](Indices, Indices k) { return holds(delinearize(k[0], shape)); });
  node.require(hostElements(all).front(), reason);
}

Index tfaot::rowsNeeded(const Node &node, const Tensor &rows) {
  Tensor largest = reduce(Combiner::Max, {}, rows.size(), [&](Indices, Indices k) {
    return rows(delinearize(k[0], rows.shape()));
  });
  Index last = max(indexOnHost(largest), -1);
  requireAddressable(node, last);
  return asExtent(last + 1);
}

Tensor tfaot::updateSlices(const Tensor &dest, size_t depth, Indices picks,
                           function_ref<Shape(Indices)> placeOf,
                           function_ref<Expr(const Expr &, Pick)> update) {
  auto updateLine = [&](Indices inner, ArrayRef<Buffer> result) {
    forEach(picks, {}, [&](Indices outer, Carried) {
      Shape place = placeOf(outer);
      ifThen(inBounds(place, dest.shape().take_front(depth)), [&] {
        Shape at = joined(place, inner);
        result[0].store(at, update(result[0].load(at), {outer, inner}));
      });
      return Exprs();
    });
  };
  return serial(dest.shape().drop_front(depth), dest, updateLine).front();
}
