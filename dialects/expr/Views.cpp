#include "dialects/expr/Views.h"

#include "dialects/expr/Replay.h"

using namespace mlir;
using namespace tfaot;

static bool padsWithZero(prim::ReadOp read) {
  return !read.getGuard() || matchPattern(read.getFill(), m_Zero()) ||
         matchPattern(read.getFill(), m_PosZeroFloat());
}

/// The read of the view that `read` reads, or null.
static prim::ReadOp readOfView(prim::ReadOp read, Views views) {
  auto view = prim::withoutReshapes(read.getSource()).getDefiningOp<prim::MapOp>();
  if (!view || view.getDest() || !view.getEpilogue().getOps<prim::CheckOp>().empty())
    return nullptr;
  auto inner = prim::yieldOf(view.getEpilogue()).getValues()[0].getDefiningOp<prim::ReadOp>();
  if (!inner || inner->getParentOp() != view || !padsWithZero(inner))
    return nullptr;
  bool isWhole = llvm::hasSingleElement(view.getEpilogue().getOps<prim::ReadOp>()) &&
                 (product(shapeOf(view)) - product(shapeOf(inner.getSource()))).isNonNegative();
  return isWhole || views == Views::All ? inner : nullptr;
}

Value tfaot::viewedTensor(prim::ReadOp read, Views views) {
  if (!padsWithZero(read))
    return nullptr;
  prim::ReadOp inner = readOfView(read, views);
  if (inner)
    return viewedTensor(inner, views);
  // The dimensions of an argument or of a branch's result are known only to its first reshape.
  Value tensor = read.getSource();
  while (auto view = tensor.getDefiningOp<prim::ReshapeOp>()) {
    if (!isa_and_present<prim::Nest, prim::ReshapeOp>(view.getSource().getDefiningOp()))
      break;
    tensor = view.getSource();
  }
  return tensor;
}

Tensor tfaot::sameViews(prim::ReadOp read, const Tensor &base, const Expr &zero, Views views) {
  Tensor viewed = base;
  if (prim::ReadOp inner = readOfView(read, views)) {
    Tensor source = sameViews(inner, base, zero, views);
    viewed = map(shapeOf(inner->getParentOp()->getResult(0)), [&](Indices i) {
      Access access = Replay(*inner->getParentRegion(), i).access(inner);
      return source.readIf(access.guard, access.indices, zero);
    });
  }
  return reshape(viewed, shapeOf(read.getSource()));
}
