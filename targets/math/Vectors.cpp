#include "targets/math/Vectors.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tfaot;

Expr tfaot::shuffle(const Expr &a, const Expr &b, int64_t lanes,
                    function_ref<int64_t(int64_t)> source) {
  auto order = llvm::map_to_vector(llvm::seq(lanes), source);
  return {createOrFold<vector::ShuffleOp>(a.value(), b.value(), order), a.isUnsigned()};
}

Expr tfaot::concatenate(ArrayRef<Expr> vectors) {
  if (vectors.size() == 1)
    return vectors.front();
  Expr low = concatenate(vectors.take_front(vectors.size() / 2));
  Expr high = concatenate(vectors.drop_front(vectors.size() / 2));
  return shuffle(low, high, 2 * low.lanes(), std::identity());
}

Expr tfaot::assembly(StringRef text, StringRef constraints, ArrayRef<Expr> operands) {
  auto op = create<LLVM::InlineAsmOp>(
      operands.front().type(), valuesOf(operands), text, constraints,
      /*has_side_effects=*/false, /*is_align_stack=*/false, LLVM::tailcallkind::TailCallKind::None,
      LLVM::AsmDialectAttr(), ArrayAttr());
  return {op.getRes(), operands.front().isUnsigned()};
}
