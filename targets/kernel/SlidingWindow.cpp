#include "targets/kernel/SlidingWindow.h"

#include "dialects/expr/Replay.h"

using namespace mlir;
using namespace tfaot;

/// The indices that `formula` is computed from.
static Shape indicesBehind(Value formula) {
  Shape indices;
  SetVector<Value> used;
  used.insert(formula);
  for (size_t next = 0; next < used.size(); ++next) {
    Operation *op = used[next].getDefiningOp();
    if (used[next].getType().isIndex() && (!op || prim::isIndexArithmetic(op)))
      indices.push_back(Index::of(used[next]));
    else if (op && op->getBlock() == formula.getParentBlock())
      used.insert_range(op->getOperands());
  }
  return indices;
}

/// The d for which `indices` use the two only as `pixel + d * tap`, or 0.
static int64_t stepOfTap(Indices indices, Value pixel, Value tap) {
  auto leading = [](const std::optional<Index> &stride) {
    if (!stride)
      return int64_t{0};
    return stride->terms().empty() ? stride->constantTerm() : stride->terms().front().coefficient;
  };
  // Where no index is linear, as after upsampling, 1 is the likely answer.
  int64_t step = 1;
  for (const Index &index : indices)
    if (int64_t stride = leading(index.strideOf(pixel)))
      step = leading(index.strideOf(tap)) / stride;
  auto slide = [&](Value leaf) -> std::optional<Index> {
    if (leaf == pixel)
      return Index::opaque(pixel) + Index::opaque(tap) * step;
    return leaf == tap ? std::optional(Index(0)) : std::nullopt;
  };
  bool slides = llvm::any_of(indices, [&](const Index &index) { return index.uses(tap); }) &&
                llvm::all_of(indices, [&](const Index &x) { return x.substitute(slide).is(x); });
  return slides ? step : 0;
}

SlidingWindow::SlidingWindow(prim::ContractOp op)
    : contraction(op), images(contraction.rowShape),
      planes(indicesOf(op.getReduction().drop_back())),
      channels(Index::of(op.getReduction().back())) {}

std::optional<SlidingWindow> SlidingWindow::find(prim::ContractOp op) {
  return op.getAllowsWinograd() ? match(op) : std::nullopt;
}

std::optional<SlidingWindow> SlidingWindow::match(prim::ContractOp op) {
  SlidingWindow window(op);
  Block &body = op.getBody().front();
  Shape used = indicesBehind(prim::yieldOf(op.getBody()).getValues()[0]);
  // From the innermost outwards, so that taking an axis out renumbers none that is still to come.
  size_t missing = window.axes.size();
  size_t rowsLeft = window.images.size();
  for (size_t tap = window.planes.size(); tap-- > 0 && missing > 0;) {
    std::optional<int64_t> taps = window.planes[tap].constant();
    for (size_t row = rowsLeft; taps > 1 && row-- > 0;) {
      int64_t step = stepOfTap(used, body.getArgument(window.contraction.rowAxes[row]),
                               body.getArgument(op.getExtents().size() + tap));
      if (step == 0)
        continue;
      window.axes[--missing] = {row, tap, window.images[row], *taps, std::abs(step), step < 0};
      window.images.erase(window.images.begin() + row);
      window.planes.erase(window.planes.begin() + tap);
      rowsLeft = row;
      break;
    }
  }
  return missing < window.axes.size() ? std::optional(window) : std::nullopt;
}

bool tfaot::hasDeepWindow(prim::Nest nest) {
  auto contraction = dyn_cast<prim::ContractOp>(*nest);
  std::optional<SlidingWindow> window =
      contraction ? SlidingWindow::find(contraction) : std::nullopt;
  return window && window->isDeep();
}

Shape SlidingWindow::place(const Index &position, Indices others,
                           std::optional<size_t> Axis::*number, const Pair &own) const {
  Shape indices = delinearize(position, others);
  for (auto [axis, index] : llvm::zip_equal(axes, own))
    if (std::optional<size_t> at = axis.*number)
      indices.insert(indices.begin() + *at, index);
  return indices;
}

Shape SlidingWindow::parallelAt(const Index &batch, const Index &image, const Pair &pixel,
                                const Index &column) const {
  Shape indices = contraction.indicesAt(batch, 0, column);
  for (auto [axis, index] :
       llvm::zip_equal(contraction.rowAxes, place(image, images, &Axis::row, pixel)))
    indices[axis] = index;
  return indices;
}

Shape SlidingWindow::reducedAt(const Index &plane, const Pair &tap, const Index &channel) const {
  Pair own = tap;
  for (auto [axis, index] : llvm::zip_equal(axes, own))
    if (axis.isReversed)
      index = axis.taps - 1 - index;
  return joined(place(plane, planes, &Axis::tap, own), channel);
}

bool tfaot::isAffine(Value value) {
  auto isArgument = [](Value leaf) {
    return isa<prim::Nest>(leaf.getParentBlock()->getParentOp());
  };
  Index index = Index::of(value);
  return llvm::all_of(index.terms(), [&](const Index::Term &term) {
    auto varying = llvm::make_filter_range(term.factors, [&](const Index::AtomRef &atom) {
      return Index({1, {atom}}).anyLeaf(isArgument);
    });
    return varying.empty() || (llvm::hasSingleElement(varying) &&
                               isa_and_present<BlockArgument>((*varying.begin())->leaf));
  });
}

bool tfaot::isConvex(Value guard) {
  using enum arith::CmpIPredicate;
  if (auto both = guard.getDefiningOp<arith::AndIOp>())
    return isConvex(both.getLhs()) && isConvex(both.getRhs());
  auto bound = guard.getDefiningOp<arith::CmpIOp>();
  return bound && bound.getLhs().getType().isIndex() &&
         llvm::is_contained({slt, sle, sgt, sge}, bound.getPredicate()) &&
         llvm::all_of(bound->getOperands(), isAffine);
}

Expr tfaot::isInterior(prim::Nest nest, ArrayRef<Shape> points) {
  Shape reduction = indicesOf(nest.getReduction());
  Expr inside = boolean(true);
  for (auto read : nest.getBody().getOps<prim::ReadOp>()) {
    if (!read.getGuard())
      continue;
    if (!isConvex(read.getGuard()))
      return boolean(false);
    for (size_t corner = 0; corner < size_t{1} << reduction.size(); ++corner) {
      Shape reduced;
      for (auto [axis, extent] : llvm::enumerate(reduction))
        reduced.push_back((corner >> axis) % 2 == 0 ? Index(0) : extent - 1);
      for (const Shape &point : points)
        inside = inside & Replay(nest.getBody(), joined(point, reduced)).value(read.getGuard());
    }
  }
  return inside;
}
