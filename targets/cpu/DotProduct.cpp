#include "targets/cpu/DotProduct.h"

#include "targets/math/Vectors.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace tfaot;
using enum DotInstruction;

DotProduct::DotProduct(prim::ContractOp op, const CpuTarget &target, int64_t lanes)
    : instruction(target.dot), hasUnsignedLeft(op.getUnsignedLeft()),
      overwritesOperand(target.x86Integers == X86Integers::Sse2) {
  if (lanes * prim::kQuad != target.integerBytes || (instruction == Sdot && hasUnsignedLeft))
    instruction = None;
  else if (instruction == Vpdpbusd && !hasUnsignedLeft)
    instruction = Pmaddwd;
}

/// Its even or its odd bytes.
static Expr pairsOf(const Expr &quads, int64_t part, bool isUnsigned) {
  Expr halves(quads.bitsAs(builder().getI16Type()).value(), isUnsigned);
  return ((part == 0 ? halves << 8 : halves) >> 8).bitsAs(builder().getI32Type());
}

Expr DotProduct::leftPart(const Expr &quads, int64_t part) const {
  return takesQuads() ? quads : pairsOf(quads, part, hasUnsignedLeft);
}

Expr DotProduct::rightPart(const Expr &quads, int64_t part) const {
  return takesQuads() ? quads : pairsOf(quads, part, /*isUnsigned=*/false);
}

Expr DotProduct::operator()(const Expr &left, const Expr &right, const Expr &sum) const {
  auto call = [&](const Twine &name, ArrayRef<Expr> operands) -> Expr {
    return create<LLVM::CallIntrinsicOp>(sum.type(), builder().getStringAttr("llvm." + name),
                                         valuesOf(operands))
        .getResult(0);
  };
  Type element = builder().getIntegerType(takesQuads() ? 8 : 16);
  int64_t bits = 32 * sum.lanes();
  switch (instruction) {
  case Vpdpbusd:
    return call("x86.avx512.vpdpbusd." + Twine(bits),
                {sum, left.bitsAs(element), right.bitsAs(element)});
  case Sdot:
    return call("aarch64.neon.sdot", {sum, right.bitsAs(element), left.bitsAs(element)});
  case Pmaddwd: {
    StringRef narrower = bits == 256 ? "x86.avx2.pmadd.wd" : "x86.sse2.pmadd.wd";
    Expr products = call(bits == 512 ? "x86.avx512.pmaddw.d.512" : narrower,
                         {left.bitsAs(element), right.bitsAs(element)});
    // LLVM would first add up the products of several iterations, and spill them.
    return assembly("", "=v,0", sum + products);
  }
  case None:
    break;
  }
  auto low = [&](const Expr &pairs) { return pairs.to(element).like(sum); };
  return sum + low(left) * low(right) + (left >> 16) * (right >> 16);
}
