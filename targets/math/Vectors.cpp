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

std::pair<Expr, Expr> tfaot::halvesOf(const Expr &vector) {
  int64_t half = vector.lanes() / 2;
  auto from = [&](int64_t first) -> Expr {
    if (half == 1)
      return create<vector::ExtractOp>(vector.value(), first).getResult();
    return shuffle(vector, vector, half, [&](int64_t lane) { return first + lane; });
  };
  return {from(0), from(half)};
}

/// Each result takes its lanes from one vector after the other.
static Exprs interleavedInTurn(ArrayRef<Expr> vectors) {
  int64_t lanes = vectors.front().lanes();
  int64_t count = std::ssize(vectors);
  Exprs results(count, vectors.front());
  for (int64_t number : llvm::seq(count))
    for (int64_t source : llvm::seq(count))
      results[number] = shuffle(results[number], vectors[source], lanes, [&](int64_t lane) {
        int64_t place = (number * lanes) + lane;
        return place % count == source ? lanes + (place / count) : lane;
      });
  return results;
}

Exprs tfaot::interleaved(Exprs vectors) {
  if (!llvm::has_single_bit(vectors.size()))
    return interleavedInTurn(vectors);
  int64_t lanes = vectors.front().lanes();
  size_t half = vectors.size() / 2;
  for (size_t done = 1; done < vectors.size(); done *= 2) {
    Exprs zipped;
    for (size_t number = 0; number < half; ++number)
      for (int64_t first : {int64_t{0}, lanes / 2})
        zipped.push_back(shuffle(vectors[number], vectors[half + number], lanes, [&](int64_t lane) {
          return first + (lane / 2) + (lane % 2 * lanes);
        }));
    vectors = zipped;
  }
  return vectors;
}

Expr tfaot::assembly(StringRef text, StringRef constraints, ArrayRef<Expr> operands) {
  auto op = create<LLVM::InlineAsmOp>(
      operands.front().type(), valuesOf(operands), text, constraints,
      /*has_side_effects=*/false, /*is_align_stack=*/false, LLVM::tailcallkind::TailCallKind::None,
      LLVM::AsmDialectAttr(), ArrayAttr());
  return {op.getRes(), operands.front().isUnsigned()};
}
