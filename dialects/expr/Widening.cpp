#include "dialects/expr/Widening.h"

#include "dialects/expr/Views.h"

using namespace mlir;
using namespace tfaot;

Widening Widening::of(Value element) {
  Type narrow = prim::withoutWidening(element).getType();
  // A bool has no form in memory that is narrower than a byte.
  return {narrow.isInteger(1) ? element.getType() : narrow, element.getType(),
          isa_and_present<arith::ExtUIOp, arith::UIToFPOp>(element.getDefiningOp())};
}

Widening Widening::behind(Value element) {
  auto read = element.getDefiningOp<prim::ReadOp>();
  Value tensor = read ? viewedTensor(read) : nullptr;
  auto widening = tensor ? tensor.getDefiningOp<prim::MapOp>() : nullptr;
  if (widening && !widening.getDest())
    element = prim::yieldOf(widening.getEpilogue()).getValues()[0];
  return of(element);
}
