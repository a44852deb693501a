#include "compiler/transforms/Panels.h"

#include "dialects/expr/Replay.h"
#include "dialects/expr/Widening.h"

using namespace mlir;
using namespace tfaot;
using prim::kPanelWidth;
using prim::kQuad;

static Value operandOf(prim::ContractOp op, size_t side) {
  return prim::yieldOf(op.getBody()).getValues()[side];
}

bool tfaot::multipliesBytes(prim::ContractOp op) {
  Widening right = Widening::of(operandOf(op, 1));
  return Widening::of(operandOf(op, 0)).narrow.isInteger(8) && right.narrow.isInteger(8) &&
         right.wide.isInteger(32) && !right.isUnsigned;
}

/// The axes are the batch, the panel, those of the reduction, and the column within the panel.
static Tensor panelsOf(prim::ContractOp op, const ContractionAxes &axes, const Widening &widening) {
  Shape shape{product(axes.batchShape), ceilDiv(axes.columns, kPanelWidth)};
  shape = joined(joined(shape, indicesOf(op.getReduction())), Index(kPanelWidth));
  return map(shape, [&](Indices i) {
    Index column = min(i[1] * kPanelWidth + i.back(), axes.columns - 1);
    Shape indices = joined(axes.indicesAt(i[0], 0, column), i.drop_front(2).drop_back());
    return widening.undo(Replay(op.getBody(), indices).yielded(1));
  });
}

/// The axes are the batch, the panel, the quad, and the bytes of all its columns.
static Tensor inQuads(const Tensor &panels) {
  Index terms = product(panels.shape().drop_front(2).drop_back());
  Tensor flat = reshape(panels, {panels.dim(0), panels.dim(1), terms, kPanelWidth});
  Shape outer{panels.dim(0), panels.dim(1), ceilDiv(terms, kQuad)};
  Tensor quads = map(joined(outer, {kPanelWidth, kQuad}), [&](Indices i) {
    return flat.readPadded({i[0], i[1], i[2] * kQuad + i[4], i[3]}, 0);
  });
  return reshape(quads, joined(outer, Index(kPanelWidth * kQuad)));
}

prim::ContractOp tfaot::packRightOperand(prim::ContractOp op, Operation *place) {
  BuildScope early(OpBuilder(place), op.getLoc());
  ContractionAxes axes(op);
  Shape reduction = indicesOf(op.getReduction());
  Widening widening = Widening::behind(operandOf(op, 1));
  Tensor panels = panelsOf(op, axes, widening);
  if (multipliesBytes(op))
    panels = inQuads(panels);
  BuildScope scope(op);
  auto packed = beginNest<prim::ContractOp>(indicesOf(op.getExtents()), reduction, op.getDest());
  packed.setPacked(true);
  if (multipliesBytes(op)) {
    packed.setQuads(true);
    packed.setUnsignedLeft(Widening::of(operandOf(op, 0)).isUnsigned);
  }
  buildBody(packed, [&](Indices parallel, Indices reduced) {
    Shape batch =
        llvm::map_to_vector<4>(axes.batchAxes, [&](size_t axis) { return parallel[axis]; });
    Shape panel{linearize(batch, axes.batchShape), parallel.back() / kPanelWidth};
    Index column = parallel.back() % kPanelWidth;
    Index term = linearize(reduced, reduction);
    Shape within = packed.getQuads() ? Shape{term / kQuad, column * kQuad + term % kQuad}
                                     : joined(reduced, column);
    return Exprs{Replay(op.getBody(), joined(parallel, reduced)).yielded(0),
                 widening.apply(panels(joined(panel, within)))};
  });
  buildEpilogue(packed, [&](Indices parallel, const Expr &total) {
    return Replay(op.getEpilogue(), parallel, total).result();
  });
  replaceNest(op, packed);
  return packed;
}
