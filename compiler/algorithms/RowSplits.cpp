#include "compiler/algorithms/RowSplits.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/DoubleWord.h"
#include "compiler/algorithms/Scan.h"
#include "compiler/algorithms/Sort.h"
#include "dialects/expr/Control.h"

using namespace mlir;
using namespace tfaot;

RowSplits RowSplits::fromLengths(const Tensor &lengths) {
  auto lengthBefore = [&](Indices, const Index &split) {
    return convert(lengths.readIf(split > 0, split - 1, 0), DType::Int64);
  };
  auto keep = [](const Scan::Step &step, ArrayRef<Buffer> splits) {
    splits[0].store(step.position, step.after);
  };
  Scan scan{{}, lengths.dim(0) + 1, lengthBefore, convert(0, DType::Int64)};
  return {scan.run(emptyTensor(scan.length, DType::Int64), keep).front()};
}

Tensor RowSplits::owners(const Index &items) const {
  return risingPartitionPoints(
      items, count(), [&](Indices item, const Index &row) { return begin(row + 1) <= item[0]; });
}

Tensor RowSplits::fold(prim::Combiner combiner, const Tensor &values) const {
  return fold(combiner, values, std::identity());
}

Tensor RowSplits::fold(prim::Combiner combiner, const Tensor &values,
                       function_ref<Index(const Index &)> rowOf) const {
  bool isMax = combiner == prim::Combiner::Max;
  bool compensates = combiner == prim::Combiner::Add && isFloat(values.dtype());
  auto foldRow = [&](Indices i, ArrayRef<Buffer> totals) {
    Type element = getElementTypeOrSelf(values.value());
    Expr start =
        isMax ? lowest(element, isUnsigned(values.dtype())) : identityOf(combiner, element);
    auto step = [&](const Index &item, Carried total) {
      Expr term = values(replaced(i, 0, rowOf(item)));
      Expr before = convert(total[0], values.dtype());
      return Exprs{isMax ? max(before, term) : combine(combiner, before, term)};
    };
    Index first = begin(i[0]), end = begin(i[0] + 1);
    if (!compensates)
      return totals[0].store(i, forRange(first, end, start, step).front());
    // Within a block the sum is plain, and so can be vectorized.
    constexpr int64_t kBlock = 64;
    auto addBlock = [&](const Index &block, Carried total) {
      Index from = first + block * kBlock;
      Expr part = forRange(from, min(from + kBlock, end), start, step).front();
      DoubleWord sum = addCompensated({total[0], total[1]}, part);
      return Exprs{sum.high, sum.low};
    };
    totals[0].store(i, forRange(0, ceilDiv(end - first, kBlock), {start, start}, addBlock).front());
  };
  Shape shape = replaced(values.shape(), 0, count());
  return serial(shape, emptyTensor(shape, values.dtype()), foldRow).front();
}
