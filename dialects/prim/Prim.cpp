#include "dialects/prim/Prim.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tfaot;
using namespace tfaot::prim;

#include "dialects/prim/PrimDialect.cpp.inc"
#include "dialects/prim/PrimEnums.cpp.inc"
#include "dialects/prim/PrimInterfaces.cpp.inc"
#define GET_OP_CLASSES
#include "dialects/prim/PrimOps.cpp.inc"

void PrimDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "dialects/prim/PrimOps.cpp.inc"
      >();
}

static LogicalResult verifyRegion(Operation *op, Region &region, StringRef name, size_t arguments,
                                  size_t values) {
  if (region.empty() || region.getNumArguments() != arguments)
    return op->emitOpError() << "needs a " << name << " with " << arguments << " arguments";
  auto yield = dyn_cast<YieldOp>(region.front().back());
  if (!yield || yield.getValues().size() != values)
    return op->emitOpError() << "needs a " << name << " that yields " << values << " values";
  return success();
}

/// Schedules load whole panels, so a pass that narrowed them would have them read other memory.
static LogicalResult verifyPanels(ContractOp op) {
  ReadOp read = rightRead(op);
  ArrayRef<int64_t> shape = read ? read.getSource().getType().getShape() : ArrayRef<int64_t>();
  if (shape.empty() || (ShapedType::isStatic(shape.back()) && shape.back() % kPanelWidth != 0))
    return op.emitOpError() << "is packed, but reads no panels of " << kPanelWidth << " columns";
  if (op.getQuads() && !(op.getPacked() && read.getType().isInteger(8)))
    return op.emitOpError("has quads, but no packed bytes");
  return success();
}

LogicalResult prim::verifyNest(Operation *op) {
  auto nest = cast<Nest>(op);
  size_t rank = nest.getExtents().size();
  bool accumulates = !isa<MapOp>(op);
  if (accumulates &&
      failed(verifyRegion(op, nest.getBody(), "body", rank + nest.getReduction().size(),
                          isa<ContractOp>(op) ? 2 : 1)))
    return failure();
  if (failed(verifyRegion(op, nest.getEpilogue(), "epilogue", rank + (accumulates ? 1 : 0), 1)))
    return failure();
  if (auto product = dyn_cast<ContractOp>(op);
      product && (product.getPacked() || product.getQuads()) && failed(verifyPanels(product)))
    return failure();

  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  YieldOp yield = yieldOf(nest.getEpilogue());
  if (Type element = yield.getValues()[0].getType(); element != type.getElementType())
    return op->emitOpError() << "yields " << element << " for a " << type;
  size_t places = nest.getDest() ? yield.getPlace().size() : rank;
  if (std::cmp_not_equal(places, type.getRank()))
    return op->emitOpError() << "has " << places << " indices for a " << type;
  return success();
}

static LogicalResult verifyGridLoop(GridLoop loop, size_t yielded) {
  if (loop.getInits().getTypes() != loop->getResultTypes())
    return loop.emitOpError("needs results of its inits' types");
  return verifyRegion(loop, loop.getBody(), "body", loop->getNumOperands(), yielded);
}

LogicalResult SerialOp::verifyRegions() {
  if (!getBody().getOps<Nest>().empty())
    return emitOpError("holds a nest, which only a group may");
  return verifyGridLoop(*this, /*yielded=*/0);
}

/// Whether `tensor` lasts for one tile of `group`, and has a static size.
static bool isTileScratch(Value tensor, GroupOp group) {
  auto empty = tensor.getDefiningOp<EmptyOp>();
  return empty && empty->getParentOp() == group &&
         llvm::all_of(empty.getExtents(),
                      [](Value extent) { return matchPattern(extent, m_Constant()); });
}

LogicalResult GroupOp::verifyRegions() {
  if (failed(verifyGridLoop(*this, getNumResults())))
    return failure();
  if (getMembers().empty())
    return emitOpError("has no members");
  ValueRange buffers = getBody().getArguments().take_back(getNumResults());
  for (Nest member : getMembers()) {
    Value dest = member.getDest();
    if (!dest || !(llvm::is_contained(buffers, dest) || isTileScratch(dest, *this)))
      return emitOpError("has a member that writes neither a buffer nor a static 'prim.empty'");
  }
  for (auto [value, buffer] : llvm::zip_equal(yieldOf(getBody()).getValues(), buffers))
    if (auto member = value.getDefiningOp<Nest>(); !member || member.getDest() != buffer)
      return emitOpError("must yield, for each buffer, the member that writes it");
  return success();
}

LogicalResult ForkOp::verifyRegions() {
  if (enclosingPrimitive(*this))
    return emitOpError("must stand in the host program");
  for (Region &form : (*this)->getRegions()) {
    auto yield = dyn_cast<YieldOp>(form.front().back());
    if (!yield || yield.getValues().getTypes() != getResultTypes())
      return emitOpError("needs both forms to yield its result types");
  }
  return success();
}

LogicalResult CallOp::verify() {
  if (enclosingPrimitive(*this))
    return emitOpError("must be on the host");
  if (getDtypes().size() != getTensors().size())
    return emitOpError("needs a dtype for each tensor");
  return success();
}

LogicalResult ReadOp::verify() {
  if (std::cmp_not_equal(getIndices().size(), getSource().getType().getRank()))
    return emitOpError() << "has " << getIndices().size() << " indices for a "
                         << getSource().getType();
  if (getGuard() && (!getFill() || getFill().getType() != getType()))
    return emitOpError() << "needs a fill of type " << getType();
  return success();
}

bool prim::isPrimitive(Operation *op) { return isa<Nest, GridLoop>(op); }

Operation *prim::enclosingPrimitive(Operation *op) {
  Operation *parent = op->getParentOp();
  while (parent && !isPrimitive(parent))
    parent = parent->getParentOp();
  return parent;
}

bool prim::isIndexArithmetic(Operation *op) {
  return isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::MinSIOp, arith::MaxSIOp, IndexOp>(
             op) &&
         op->getResult(0).getType().isIndex();
}

YieldOp prim::yieldOf(Region &region) { return cast<YieldOp>(region.front().getTerminator()); }

Value prim::withoutWidening(Value element) {
  Operation *op = element.getDefiningOp();
  bool widens = isa_and_present<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp, arith::SIToFPOp,
                                arith::UIToFPOp>(op) &&
                op->getOperand(0).getType().getIntOrFloatBitWidth() <
                    element.getType().getIntOrFloatBitWidth();
  return widens ? op->getOperand(0) : element;
}

ReadOp prim::leftRead(ContractOp op) {
  Value element = yieldOf(op.getBody()).getValues()[0];
  if (op.getQuads()) {
    element = withoutWidening(element);
    if (auto flip = element.getDefiningOp<arith::XOrIOp>();
        flip && matchPattern(flip.getRhs(), m_Constant()))
      element = flip.getLhs();
  }
  return element.getDefiningOp<ReadOp>();
}

ReadOp prim::rightRead(ContractOp op) {
  return withoutWidening(yieldOf(op.getBody()).getValues()[1]).getDefiningOp<ReadOp>();
}

void prim::unpack(ContractOp op) {
  op.setPacked(false);
  op.setQuads(false);
}

bool prim::isByteTable(Type tensor) {
  return tensor == RankedTensorType::get({256}, IntegerType::get(tensor.getContext(), 8));
}

Value prim::withoutReshapes(Value tensor) {
  while (auto reshape = tensor.getDefiningOp<ReshapeOp>())
    tensor = reshape.getSource();
  return tensor;
}

SmallVector<OpOperand *> prim::usesThroughReshapes(Value tensor) {
  SmallVector<OpOperand *> uses;
  for (OpOperand &use : tensor.getUses()) {
    if (auto reshape = dyn_cast<ReshapeOp>(use.getOwner()))
      uses.append(usesThroughReshapes(reshape));
    else
      uses.push_back(&use);
  }
  return uses;
}

bool prim::dependsOn(Value value, Value source) {
  SetVector<Value> reached;
  reached.insert(value);
  for (size_t next = 0; next < reached.size(); ++next) {
    Operation *op = reached[next].getDefiningOp();
    if (op && op->getBlock() == source.getParentBlock())
      reached.insert_range(op->getOperands());
  }
  return reached.contains(source);
}
