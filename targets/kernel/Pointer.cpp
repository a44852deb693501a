#include "targets/kernel/Pointer.h"

#include "dialects/support/Elements.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tfaot;

uint32_t Pointer::alignment() const { return bytesPerElement(elementType); }

Pointer Pointer::operator+(const Index &offset) const {
  if (offset.is(0))
    return *this;
  // Where `index` is narrower, LLVM narrows the address arithmetic again.
  Expr count = Expr(offset).to(builder().getI64Type());
  return {create<LLVM::GEPOp>(ssa.getType(), elementType, ssa, count.value()), elementType};
}

Expr Pointer::load(int64_t lanes) const {
  return create<LLVM::LoadOp>(withLanes(elementType, lanes), ssa, alignment()).getResult();
}

void Pointer::store(const Expr &value) const {
  create<LLVM::StoreOp>(value.to(elementType).value(), ssa, alignment());
}

Expr Pointer::loadMasked(const Expr &mask, const Expr &fill) const {
  if (mask.isTrue())
    return load(mask.lanes());
  Value others = fill.to(elementType).splat(mask.lanes()).value();
  return create<LLVM::MaskedLoadOp>(others.getType(), ssa, mask.value(), others, alignment())
      .getResult();
}

void Pointer::storeMasked(const Expr &mask, const Expr &value) const {
  if (mask.isTrue())
    return store(value.splat(mask.lanes()));
  create<LLVM::MaskedStoreOp>(value.splat(mask.lanes()).value(), ssa, mask.value(), alignment());
}

/// A vector of addresses, even if all are the same.
Value Pointer::addressesAt(const Index &offsets, int64_t lanes) const {
  Value counts = Expr(offsets).to(builder().getI64Type()).splat(lanes).value();
  return create<LLVM::GEPOp>(withLanes(ssa.getType(), lanes), elementType, ssa, counts);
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

Pointer tfaot::pointerTo(Value tensor) {
  return {tensor.getDefiningOp<UnrealizedConversionCastOp>().getOperand(0),
          getElementTypeOrSelf(tensor)};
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
