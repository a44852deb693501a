#include "dialects/expr/Nests.h"

#include "dialects/prim/DeadOps.h"

using namespace mlir;
using namespace tfaot;

prim::Nest tfaot::beginNest(OperationName kind, Indices extents, Indices reduction, Value dest) {
  OperationState state(location(), kind);
  state.addOperands(valuesOf(extents));
  state.addOperands(valuesOf(reduction));
  if (dest)
    state.addOperands(dest);
  state.addAttribute(
      prim::MapOp::getOperandSegmentSizeAttr(),
      builder().getDenseI32ArrayAttr({static_cast<int32_t>(extents.size()),
                                      static_cast<int32_t>(reduction.size()), dest ? 1 : 0}));
  // The element type is known only once `epilogue` is built.
  state.addTypes(dest ? dest.getType() : tensorType(extents, builder().getF32Type()));
  state.addRegion();
  state.addRegion();
  return cast<prim::Nest>(builder().create(state));
}

prim::Nest tfaot::beginNestLike(prim::Nest model, Indices extents, Indices reduction, Value dest) {
  prim::Nest nest = beginNest(model->getName(), extents, reduction, dest);
  for (NamedAttribute attribute : model->getAttrDictionary())
    if (attribute.getName() != prim::MapOp::getOperandSegmentSizeAttr())
      nest->setAttr(attribute.getName(), attribute.getValue());
  return nest;
}

/// Adds an argument to `block` for each extent.
static Shape addIndices(Block *block, ValueRange extents) {
  Shape indices;
  for (Value extent : extents) {
    Value index = block->addArgument(extent.getType(), location());
    indices.push_back(Expr(extent).constant() == 1 ? Index(0) : Index::opaque(index));
  }
  return indices;
}

void tfaot::buildBody(prim::Nest nest, function_ref<Exprs(Indices, Indices)> terms) {
  Block *block = addBlock(nest.getBody(), {});
  BuildScope scope(block);
  Shape parallel = addIndices(block, nest.getExtents());
  Shape reduced = addIndices(block, nest.getReduction());
  create<prim::YieldOp>(valuesOf(terms(parallel, reduced)), ValueRange());
  // A single weight is folded to its value, and leaves no panel to load.
  if (auto product = dyn_cast<prim::ContractOp>(*nest); product && !prim::rightRead(product))
    prim::unpack(product);
}

void tfaot::buildEpilogue(prim::Nest nest, function_ref<Placed(Indices, const Expr &)> epilogue) {
  Block *block = addBlock(nest.getEpilogue(), {});
  BuildScope scope(block);
  Shape parallel = addIndices(block, nest.getExtents());
  Expr total;
  if (!isa<prim::MapOp>(*nest))
    total = Expr(block->addArgument(accumulatorType(nest), location()));
  Placed placed = epilogue(parallel, total);
  create<prim::YieldOp>(placed.element.value(), valuesOf(placed.place));
  // Formulas leave unused ops behind, and passes judge a nest by what is in it.
  eraseDeadOps(nest);
  Value result = nest->getResult(0);
  result.setType(cast<RankedTensorType>(result.getType()).clone(placed.element.type()));
}

void tfaot::copyBody(prim::Nest nest, prim::Nest model) {
  IRMapping copies;
  model.getBody().cloneInto(&nest.getBody(), copies);
}

Shape tfaot::parallelIndices(prim::Nest nest, Region &region) {
  Shape indices;
  for (auto [extent, index] : llvm::zip_first(nest.getExtents(), region.getArguments()))
    indices.push_back(Expr(extent).constant() == 1 ? Index(0) : Index::opaque(index));
  return indices;
}

Index tfaot::positionOf(prim::ReadOp read) {
  Shape indices = indicesOf(read.getIndices());
  return indices.size() == 1 ? indices.front() : linearize(indices, shapeOf(read.getSource()));
}

Index tfaot::positionWritten(prim::Nest nest) {
  Shape place = indicesOf(prim::yieldOf(nest.getEpilogue()).getPlace());
  return place.size() == 1 ? place.front() : linearize(place, shapeOf(nest.getDest()));
}

void tfaot::redirect(prim::ReadOp read, Value source, Indices indices) {
  BuildScope scope(read);
  read.getSourceMutable().assign(source);
  read.getIndicesMutable().assign(valuesOf(indices));
}

void tfaot::replaceNest(prim::Nest old, Value tensor) {
  Value result = old->getResult(0);
  if (Shape shape = shapeOf(result);
      tensor.getType() != result.getType() || !areSame(shapeOf(tensor), shape))
    tensor = create<prim::ReshapeOp>(result.getType(), tensor, valuesOf(shape));
  result.replaceAllUsesWith(tensor);
  old->erase();
}

Type tfaot::accumulatorType(prim::Nest nest) {
  return prim::yieldOf(nest.getBody()).getValues()[0].getType();
}

ContractionAxes::ContractionAxes(prim::ContractOp op) {
  Shape extents = indicesOf(op.getExtents());
  columns = extents.pop_back_val();
  Value right = prim::yieldOf(op.getBody()).getValues()[1];
  for (auto [axis, extent] : llvm::enumerate(extents)) {
    bool isBatch = prim::dependsOn(right, op.getBody().getArgument(axis));
    (isBatch ? batchAxes : rowAxes).push_back(axis);
    (isBatch ? batchShape : rowShape).push_back(extent);
  }
}

Shape ContractionAxes::indicesAt(const Index &batchPosition, const Index &row,
                                 const Index &column) const {
  Shape indices(batchAxes.size() + rowAxes.size() + 1, column);
  for (auto [axis, index] : llvm::zip_equal(batchAxes, delinearize(batchPosition, batchShape)))
    indices[axis] = index;
  for (auto [axis, index] : llvm::zip_equal(rowAxes, delinearize(row, rowShape)))
    indices[axis] = index;
  return indices;
}
