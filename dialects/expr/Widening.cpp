#include "dialects/expr/Widening.h"

#include "dialects/prim/Prim.h"

using namespace mlir;
using namespace tfaot;

Widening Widening::of(Value element) {
  Type narrow = prim::withoutWidening(element).getType();
  // A bool has no form in memory that is narrower than a byte.
  return {narrow.isInteger(1) ? element.getType() : narrow, element.getType(),
          isa_and_present<arith::ExtUIOp, arith::UIToFPOp>(element.getDefiningOp())};
}

Widening Widening::behind(Value element) {
  // Any other fill might not fit the narrow type.
  auto padsWithZero = [](prim::ReadOp read) {
    return !read.getGuard() || matchPattern(read.getFill(), m_Zero()) ||
           matchPattern(read.getFill(), m_PosZeroFloat());
  };
  for (prim::ReadOp read; (read = element.getDefiningOp<prim::ReadOp>()) && padsWithZero(read);) {
    auto view = prim::withoutReshapes(read.getSource()).getDefiningOp<prim::MapOp>();
    if (!view || view.getDest())
      break;
    element = prim::yieldOf(view.getEpilogue()).getValues()[0];
  }
  return of(element);
}
