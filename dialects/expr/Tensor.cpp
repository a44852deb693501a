// Tensors, their shapes and their elements.

#include "dialects/expr/Tensor.h"

#include "dialects/support/Elements.h"

using namespace mlir;
using namespace tfaot;

static DType dtypeFor(Type element, bool isUnsigned) {
  if (element.isInteger(1))
    return DType::Bool;
  if (element.isIndex())
    return DType::Int64;
  for (DType dtype :
       {DType::Float32, DType::Float64, DType::Float16, DType::BFloat16, DType::Int8, DType::Int16,
        DType::Int32, DType::Int64, DType::UInt8, DType::UInt16, DType::UInt32, DType::UInt64})
    if (storageType(dtype, element.getContext()) == element &&
        (isFloat(dtype) || tfaot::isUnsigned(dtype) == isUnsigned))
      return dtype;
  llvm::report_fatal_error("no tensor has elements of this type");
}

Shape tfaot::shapeOf(Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  // A chain of updates in place may be as long as the model.
  while (!type.hasStaticShape()) {
    Operation *op = tensor.getDefiningOp();
    if (auto nest = dyn_cast_if_present<prim::Nest>(op)) {
      if (!nest.getDest())
        return indicesOf(nest.getExtents());
      tensor = nest.getDest();
    } else if (auto view = dyn_cast_if_present<prim::ReshapeOp>(op)) {
      return indicesOf(view.getExtents());
    } else if (auto empty = dyn_cast_if_present<prim::EmptyOp>(op)) {
      return indicesOf(empty.getExtents());
    } else if (auto loop = dyn_cast_if_present<prim::GridLoop>(op)) {
      tensor = loop.getInits()[cast<OpResult>(tensor).getResultNumber()];
    } else if (auto owner = dyn_cast<prim::GridLoop>(tensor.getParentBlock()->getParentOp())) {
      tensor = owner->getOperand(cast<BlockArgument>(tensor).getArgNumber());
    } else {
      llvm::report_fatal_error("nothing names this tensor's dimensions");
    }
  }
  return {type.getShape().begin(), type.getShape().end()};
}

RankedTensorType tfaot::tensorType(Indices shape, Type element) {
  auto size = [](const Index &dim) { return dim.constant().value_or(ShapedType::kDynamic); };
  return RankedTensorType::get(llvm::map_to_vector(shape, size), element);
}

Expr tfaot::convert(const Expr &value, DType dtype) {
  if (dtype == DType::Bool)
    return value.to(builder().getI1Type());
  return value.to(storageType(dtype, builder().getContext()), isUnsigned(dtype));
}

DType tfaot::dtypeOf(const Expr &value) {
  return dtypeFor(value.elementType(), value.isUnsigned());
}

Expr tfaot::toStorage(const Expr &element) {
  DType dtype = dtypeOf(element);
  return element.to(storageType(dtype, builder().getContext()), isUnsigned(dtype));
}

Expr tfaot::fromStorage(Value stored, DType dtype) {
  return convert(Expr(stored, isUnsigned(dtype)), dtype);
}

Tensor::Tensor(Value value, DType dtype) : ssa(value), elementDType(dtype), dims(shapeOf(value)) {}

Tensor::Tensor(Value value)
    : Tensor(value, dtypeFor(getElementTypeOrSelf(value), /*isUnsigned=*/false)) {}

Expr Tensor::operator()(Indices indices) const { return readIf(boolean(true), indices, 0); }

Expr Tensor::readIf(const Expr &guard, Indices indices, const Expr &fill) const {
  if (guard.isFalse())
    return convert(fill, dtype());
  if (ElementsAttr elements; guard.isTrue() && constantsOf(indices) &&
                             matchPattern(prim::withoutReshapes(ssa), m_Constant(&elements))) {
    int64_t position = linearize(indices, dims).constant().value_or(-1);
    if (position >= 0 && position < elements.getNumElements())
      return fromStorage(create<arith::ConstantOp>(elementAt(elements, position)), dtype());
  }
  SmallVector<Value> place = valuesOf(indices);
  Value condition = guard.isTrue() ? Value() : guard.value();
  Value otherwise = guard.isTrue() ? Value() : toStorage(convert(fill, dtype())).value();
  auto read = create<prim::ReadOp>(getElementTypeOrSelf(ssa), ssa, place, condition, otherwise);
  return fromStorage(read, dtype());
}

Expr Tensor::readPadded(Indices indices, const Expr &fill) const {
  return readIf(inBounds(indices, dims), indices, fill);
}

Expr Buffer::load(Indices indices) const {
  Value buffer = tensor.value();
  auto load = create<prim::LoadOp>(getElementTypeOrSelf(buffer), buffer, valuesOf(indices));
  return fromStorage(load, tensor.dtype());
}

void Buffer::store(Indices indices, const Expr &element) const {
  Value stored = toStorage(convert(element, tensor.dtype())).value();
  create<prim::StoreOp>(stored, tensor.value(), valuesOf(indices));
}
