#include "compiler/ops/families/Ordering.h"

#include "compiler/ops/families/Axes.h"
#include "compiler/ops/families/Heap.h"

using namespace mlir;
using namespace tfaot;

Tensor tfaot::firstInOrder(Indices lines, const Index &count, const Index &size,
                           Precedes precedes) {
  auto sortLine = [&](Indices line, ArrayRef<Buffer> places) {
    auto isLater = [&](const Expr &first, const Expr &second) {
      Expr follows = precedes(line, Index::of(second), Index::of(first));
      return follows | ((first > second) & !precedes(line, Index::of(first), Index::of(second)));
    };
    ifThen(count > 0, [&] { sortBest({places[0], line, isLater}, count, size); });
  };
  return serial(lines, emptyTensor(joined(lines, count), DType::Int32), sortLine).front();
}

Tensor tfaot::partitionPoints(Indices shape, const Index &size,
                              function_ref<Expr(Indices, const Index &)> holds) {
  enum : uint8_t { Low, High };
  auto bisect = [&](Indices i, ArrayRef<Buffer> counts) {
    auto isOpen = [](Carried ends) { return ends[Low] < ends[High]; };
    auto halve = [&](Carried ends) {
      Expr middle = (ends[Low] + ends[High]) >> 1;
      Expr passes = holds(i, Index::of(middle));
      return Exprs{select(passes, middle + 1, ends[Low]), select(passes, ends[High], middle)};
    };
    Exprs whole{convert(0, DType::Int64), convert(size, DType::Int64)};
    counts[0].store(i, whileLoop(whole, isOpen, halve)[Low]);
  };
  return serial(shape, emptyTensor(shape, DType::Int64), bisect).front();
}

RowSplits RowSplits::fromLengths(const Tensor &lengths) {
  auto accumulate = [&](Indices, ArrayRef<Buffer> splits) {
    splits[0].store(Index(0), 0);
    forRange(0, lengths.dim(0), convert(0, DType::Int64), [&](const Index &row, Carried begin) {
      Expr end = begin[0] + convert(lengths(row), DType::Int64);
      splits[0].store(row + 1, end);
      return Exprs{end};
    });
  };
  return {serial({}, emptyTensor(lengths.dim(0) + 1, DType::Int64), accumulate).front()};
}

Tensor RowSplits::owners(const Index &items) const {
  return partitionPoints(items, count(),
                         [&](Indices item, const Index &row) { return begin(row + 1) <= item[0]; });
}

Tensor RowSplits::fold(prim::Combiner combiner, const Tensor &values) const {
  bool isMax = combiner == prim::Combiner::Max;
  auto foldRow = [&](Indices row, ArrayRef<Buffer> totals) {
    Type element = getElementTypeOrSelf(values.value());
    Expr start =
        isMax ? lowest(element, isUnsigned(values.dtype())) : identityOf(combiner, element);
    auto step = [&](const Index &item, Carried total) {
      Expr before = convert(total[0], values.dtype());
      return Exprs{isMax ? max(before, values(item)) : combine(combiner, before, values(item))};
    };
    totals[0].store(row, forRange(begin(row[0]), begin(row[0] + 1), start, step).front());
  };
  return serial(count(), emptyTensor(count(), values.dtype()), foldRow).front();
}
