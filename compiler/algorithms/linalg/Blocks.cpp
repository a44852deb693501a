#include "compiler/algorithms/linalg/Blocks.h"

#include "compiler/constants/ConstantAnalysis.h"

using namespace mlir;
using namespace tfaot;

/// A wider block makes the contractions more efficient, and leaves more to the serial loops.
constexpr int64_t kBlockSize = 32;

Blocks::Blocks(Index length, ArrayRef<Tensor> inputs)
    : length(std::move(length)),
      isWhole((this->length <= kBlockSize).isTrue() ||
              llvm::all_of(inputs, [](const Tensor &x) { return comesFromConstants(x.value()); })) {
}

Tensors Blocks::forEach(ArrayRef<Tensor> initial, Step step, bool isBackwards) const {
  if (isWhole)
    return step({0, length}, initial);
  Index count = ceilDiv(length, kBlockSize);
  return repeat(count, initial, [&](const Index &iteration, ArrayRef<Tensor> tensors) {
    Index begin = asExtent(isBackwards ? count - 1 - iteration : iteration) * kBlockSize;
    return step({begin, begin + min(kBlockSize, asExtent(length - begin))}, tensors);
  });
}

Tensor tfaot::submatrices(const Tensor &a, const Interval &rows, const Interval &columns) {
  return mapMatrices(batchOf(a), rows.size(), columns.size(),
                     elementsFrom(a, rows.begin, columns.begin));
}

Tensor tfaot::withSubmatrices(const Tensor &a, const Index &row, const Index &column,
                              const Tensor &part) {
  if (areSame(a.shape(), part.shape()))
    return part;
  return mapInto(a, part.shape(), [&](Indices i) {
    return Placed{part(i), joined(i.drop_back(2), row + i[i.size() - 2], column + i.back())};
  });
}

Tensor tfaot::multiplyMatrices(Indices shape, const Interval &terms, MatrixFormula left,
                               MatrixFormula right) {
  return contract(shape, terms.size(), [&](Indices i, Indices k) {
    Indices batch = i.drop_back(2);
    Expr first = left(batch, i[batch.size()], terms.begin + k[0]);
    return std::pair(first, right(batch, terms.begin + k[0], i.back()));
  });
}

Tensor tfaot::minusProducts(const Tensor &a, const Interval &terms, MatrixFormula left,
                            MatrixFormula right) {
  if (terms.size().is(0))
    return a;
  Tensor products = multiplyMatrices(a.shape(), terms, left, right);
  return map(a.shape(), [&](Indices i) {
    Expr own = a(i);
    return own - products(i);
  });
}
