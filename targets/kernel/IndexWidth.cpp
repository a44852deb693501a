#include "targets/kernel/IndexWidth.h"

#include "dialects/expr/Index.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tfaot;

arith::ConstantOp tfaot::findWideIndex(Operation *root, unsigned indexBits) {
  auto isWide = [&](const APInt &value) { return !value.isSignedIntN(indexBits); };
  arith::ConstantOp found;
  root->walk([&](arith::ConstantOp constant) {
    if (!getElementTypeOrSelf(constant.getType()).isIndex())
      return;
    auto lanes = dyn_cast<DenseIntElementsAttr>(constant.getValue());
    if (lanes ? llvm::any_of(lanes, isWide)
              : isWide(cast<IntegerAttr>(constant.getValue()).getValue()))
      found = constant;
  });
  return found;
}

void tfaot::saturateIndexCasts(Operation *root, unsigned indexBits) {
  root->walk([&](Operation *op) {
    if (!isa<arith::IndexCastOp, arith::IndexCastUIOp>(op) ||
        !getElementTypeOrSelf(op->getResult(0)).isIndex())
      return;
    Expr integer(op->getOperand(0), /*isUnsigned=*/isa<arith::IndexCastUIOp>(op));
    if (integer.elementType().getIntOrFloatBitWidth() + (integer.isUnsigned() ? 1 : 0) <= indexBits)
      return;
    BuildScope scope(op);
    int64_t minimum = integer.isUnsigned() ? 0 : llvm::minIntN(indexBits);
    op->setOperand(0, clamp(integer, minimum, llvm::maxIntN(indexBits)).value());
  });
}
