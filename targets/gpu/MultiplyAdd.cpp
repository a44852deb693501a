#include "targets/gpu/MultiplyAdd.h"

#include "targets/gpu/WorkGroup.h"

using namespace mlir;
using namespace tfaot;

static Expr byteOf(const Expr &quad, int64_t number, bool isUnsigned) {
  return isUnsigned ? (quad >> (8 * number)) & UINT8_MAX : (quad << (24 - (8 * number))) >> 24;
}

Expr MultiplyAdd::operator()(const Expr &left, const Expr &right, const Expr &sums,
                             int64_t step) const {
  if (!hasQuads)
    return mulAdd(left, right, sums);
  return vectorOf(llvm::map_to_vector(llvm::seq(sums.lanes()), [&](int64_t lane) {
    Expr quad = laneOf(right, lane);
    Expr sum = laneOf(sums, lane);
    return dot == GpuDot::None
               ? sum + byteOf(left, step, hasUnsignedLeft) * byteOf(quad, step, false)
               : dotProduct(left, quad, sum);
  }));
}

Expr MultiplyAdd::dotProduct(const Expr &left, const Expr &right, const Expr &sum) const {
  auto call = [&](StringRef name, ArrayRef<Expr> operands) {
    auto op = create<LLVM::CallIntrinsicOp>(sum.type(), builder().getStringAttr(name),
                                            valuesOf(operands));
    return Expr(op.getResult(0));
  };
  if (dot == GpuDot::Dp4a)
    return call(hasUnsignedLeft ? "llvm.nvvm.idp4a.u.s" : "llvm.nvvm.idp4a.s.s",
                {left, right, sum});
  Expr saturates = boolean(false);
  if (dot == GpuDot::Sudot4)
    return call("llvm.amdgcn.sudot4",
                {boolean(!hasUnsignedLeft), left, boolean(true), right, sum, saturates});
  auto signedDot = [&](const Expr &quad, const Expr &start) {
    return call("llvm.amdgcn.sdot4", {quad, right, start, saturates});
  };
  if (!hasUnsignedLeft)
    return signedDot(left, sum);
  // a * b = (a - 128) * b + 128 * b, and all rows share the second product.
  Expr lowest = Expr(0x80808080).like(sum);
  return signedDot(left ^ lowest, sum) - signedDot(lowest, Expr(0).like(sum));
}
