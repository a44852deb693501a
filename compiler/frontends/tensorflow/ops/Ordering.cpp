#include "compiler/frontends/tensorflow/ops/Ordering.h"

#include "compiler/frontends/tensorflow/ops/Axes.h"
#include "compiler/frontends/tensorflow/ops/DoubleWord.h"
#include "compiler/frontends/tensorflow/ops/Scan.h"
#include "compiler/frontends/tensorflow/ops/Sort.h"
#include "dialects/expr/Control.h"

using namespace mlir;
using namespace tfaot;

Tensor tfaot::firstInOrder(Indices lines, const Index &count, const Index &size,
                           Precedes precedes) {
  return sortPositions(
      lines, count, size, [&](Indices line, const Expr &first, const Expr &second) {
        Expr follows = precedes(line, Index::of(second), Index::of(first));
        return follows | ((first > second) & !precedes(line, Index::of(first), Index::of(second)));
      });
}

Tensor tfaot::partitionPoints(Indices shape, const Index &size,
                              function_ref<Expr(Indices, const Index &)> holds) {
  auto search = [&](Indices i, ArrayRef<Buffer> counts) {
    counts[0].store(i, bisect(size, DType::Int64, [&](const Index &k) { return holds(i, k); }));
  };
  return serial(shape, emptyTensor(shape, DType::Int64), search).front();
}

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
  return partitionPoints(items, count(),
                         [&](Indices item, const Index &row) { return begin(row + 1) <= item[0]; });
}

Tensor RowSplits::fold(prim::Combiner combiner, const Tensor &values) const {
  bool isMax = combiner == prim::Combiner::Max;
  bool compensates = combiner == prim::Combiner::Add && isFloat(values.dtype());
  auto foldRow = [&](Indices i, ArrayRef<Buffer> totals) {
    Type element = getElementTypeOrSelf(values.value());
    Expr start =
        isMax ? lowest(element, isUnsigned(values.dtype())) : identityOf(combiner, element);
    auto step = [&](const Index &item, Carried total) {
      Expr term = values(replaced(i, 0, item));
      if (compensates) {
        DoubleWord sum = addCompensated({total[0], total[1]}, term);
        return Exprs{sum.high, sum.low};
      }
      Expr before = convert(total[0], values.dtype());
      return Exprs{isMax ? max(before, term) : combine(combiner, before, term)};
    };
    Exprs first(compensates ? 2 : 1, start);
    totals[0].store(i, forRange(begin(i[0]), begin(i[0] + 1), first, step).front());
  };
  Shape shape = replaced(values.shape(), 0, count());
  return serial(shape, emptyTensor(shape, values.dtype()), foldRow).front();
}
