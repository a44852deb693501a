#include "compiler/algorithms/Axes.h"

using namespace mlir;
using namespace tfaot;

Shape tfaot::replaced(Indices indices, int64_t axis, const Index &value) {
  return joined(indices.take_front(axis), value, indices.drop_front(axis + 1));
}

Shape tfaot::inserted(Indices indices, int64_t axis, const Index &value) {
  return joined(indices.take_front(axis), value, indices.drop_front(axis));
}

Shape tfaot::removed(Indices indices, int64_t axis) {
  return joined(indices.take_front(axis), indices.drop_front(axis + 1));
}

Shape tfaot::joined(Indices first, Indices second, Indices third) {
  return joined(joined(first, second), third);
}

Index tfaot::oneIfPositive(const Index &x) { return min(max(x, 0), 1); }
Index tfaot::oneIfNegative(const Index &x) { return -max(min(x, 0), -1); }

Tensor tfaot::transposed(const Tensor &x, ArrayRef<int64_t> order) {
  if (llvm::is_sorted(order))
    return x;
  Shape shape = llvm::map_to_vector<4>(order, [&](int64_t axis) { return x.dim(axis); });
  return map(shape, [&](Indices i) {
    Shape source(i.size());
    for (auto [axis, index] : llvm::zip_equal(order, i))
      source[axis] = index;
    return x(source);
  });
}

Tensor tfaot::sliced(const Tensor &x, int64_t axis, const Index &begin, const Index &size) {
  if (size.is(x.dim(axis)))
    return x;
  return map(replaced(x.shape(), axis, size),
             [&](Indices i) { return x(replaced(i, axis, begin + i[axis])); });
}

Tensor tfaot::flattened(const Tensor &x) { return reshape(x, x.size()); }
