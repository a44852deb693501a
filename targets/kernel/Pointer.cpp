#include "targets/kernel/Pointer.h"

#include "dialects/codegen/Codegen.h"
#include "dialects/support/Elements.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tfaot;

uint32_t Pointer::alignment() const { return bytesPerElement(elementType); }

Pointer Pointer::intoBuffer(Value buffer, Type element) {
  Pointer start(buffer, element);
  start.byteOffset = Index(0).value();
  return start;
}

Value Pointer::address() const {
  if (byteOffset)
    llvm::report_fatal_error("a place in a GPU's buffer has no address");
  return base;
}

Pointer Pointer::operator+(const Index &offset) const {
  // Where `index` is narrower, LLVM narrows the address arithmetic again.
  return offset.is(0) ? *this : advancedBy(Expr(offset).to(builder().getI64Type()).value());
}

Pointer Pointer::advancedBy(Value count) const {
  Pointer next = *this;
  if (byteOffset)
    next.byteOffset = create<codegen::OffsetOp>(base, byteOffset, count, elementType);
  else
    next.base = create<LLVM::GEPOp>(base.getType(), elementType, base, count);
  return next;
}

Expr Pointer::emitLoad(int64_t lanes, uint32_t alignment) const {
  Type type = withLanes(elementType, lanes);
  if (byteOffset)
    return create<codegen::LoadOp>(type, base, byteOffset, alignment).getResult();
  return create<LLVM::LoadOp>(type, base, alignment).getResult();
}

void Pointer::emitStore(Value value, uint32_t alignment) const {
  if (byteOffset)
    create<codegen::StoreOp>(value, base, byteOffset, alignment);
  else
    create<LLVM::StoreOp>(value, base, alignment);
}

Expr Pointer::load(int64_t lanes) const { return emitLoad(lanes, alignment()); }

void Pointer::store(const Expr &value) const {
  emitStore(value.to(elementType).value(), alignment());
}

Expr Pointer::loadAligned(int64_t lanes) const { return emitLoad(lanes, alignment() * lanes); }

void Pointer::storeAligned(const Expr &value) const {
  emitStore(value.value(), alignment() * value.lanes());
}

Expr Pointer::loadMasked(const Expr &mask, const Expr &fill) const {
  if (mask.isTrue())
    return load(mask.lanes());
  Value others = fill.to(elementType).splat(mask.lanes()).value();
  return create<LLVM::MaskedLoadOp>(others.getType(), address(), mask.value(), others, alignment())
      .getResult();
}

void Pointer::storeMasked(const Expr &mask, const Expr &value) const {
  if (mask.isTrue())
    return store(value.splat(mask.lanes()));
  create<LLVM::MaskedStoreOp>(value.splat(mask.lanes()).value(), address(), mask.value(),
                              alignment());
}

/// A vector of addresses, even if all are the same.
Value Pointer::addressesAt(const Index &offsets, int64_t lanes) const {
  Value counts = Expr(offsets).to(builder().getI64Type()).splat(lanes).value();
  return create<LLVM::GEPOp>(withLanes(address().getType(), lanes), elementType, address(), counts);
}

Expr Pointer::gather(const Index &offsets, const Expr &mask, const Expr &fill) const {
  Value others = fill.to(elementType).splat(mask.lanes()).value();
  Value addresses = addressesAt(offsets, mask.lanes());
  return create<LLVM::masked_gather>(others.getType(), addresses, mask.value(), others, alignment())
      .getResult();
}

void Pointer::scatter(const Index &offsets, const Expr &mask, const Expr &value) const {
  Value addresses = addressesAt(offsets, mask.lanes());
  create<LLVM::masked_scatter>(value.splat(mask.lanes()).value(), addresses, mask.value(),
                               alignment());
}

Value Pointer::asTensor(Type type) const {
  SmallVector<Value, 2> parts{base};
  if (byteOffset)
    parts.push_back(byteOffset);
  return create<UnrealizedConversionCastOp>(type, parts).getResult(0);
}

Pointer tfaot::pointerTo(Value tensor) {
  OperandRange parts = tensor.getDefiningOp<UnrealizedConversionCastOp>().getInputs();
  Pointer pointer(parts.front(), getElementTypeOrSelf(tensor));
  if (parts.size() > 1)
    pointer.byteOffset = parts.back();
  return pointer;
}

Pointer tfaot::select(const Expr &condition, const Pointer &whenTrue, const Pointer &whenFalse) {
  return {createOrFold<arith::SelectOp>(condition.value(), whenTrue.address(), whenFalse.address()),
          whenTrue.element()};
}

Expr tfaot::toWord(const Expr &scalar) {
  Type word = builder().getI64Type();
  if (!scalar.isLiteral() && isa<LLVM::LLVMPointerType>(scalar.type()))
    return create<LLVM::PtrToIntOp>(word, scalar.value()).getResult();
  if (!scalar.isLiteral() && scalar.isFloat())
    return scalar.bitsAs(builder().getIntegerType(scalar.type().getIntOrFloatBitWidth())).to(word);
  return scalar.to(word);
}

Expr tfaot::fromWord(const Expr &word, Type type) {
  if (isa<FloatType>(type))
    return word.to(builder().getIntegerType(type.getIntOrFloatBitWidth())).bitsAs(type);
  return word.to(type);
}
