#include "compiler/frontends/tensorflow/ops/common/SparseTensor.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Compaction.h"
#include "compiler/algorithms/Coordinates.h"
#include "compiler/algorithms/Heap.h"
#include "compiler/algorithms/Sort.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/HostValues.h"

using namespace mlir;
using namespace tfaot;

Shape tfaot::denseShapeInput(const Node &node, size_t number, const Tensor &indices) {
  const Tensor &given = typedInput(node, number, Takes::Integers, /*rank=*/1);
  Index rank = node.unify(indices.dim(1), given.dim(0), "the length of an index and the rank");
  Tensor sizes = reshape(given, rank);
  if (!fitsOnHost(sizes))
    node.refuse("the rank of a sparse tensor must be known when compiling; give the model's inputs "
                "their shapes with --input");
  return llvm::map_to_vector<4>(hostElements(sizes), [&](const Expr &element) {
    Index size = Index::of(element);
    node.require(size >= 0, "input " + Twine(number) + " must not be negative, and holds {0}",
                 size);
    return asExtent(size);
  });
}

SparseTensor SparseTensor::fromInputs(const Node &node, size_t first, size_t stride) {
  const Tensor &indices = typedInput(node, first, Takes::Integers, /*rank=*/2);
  const Tensor &values = node.input(first + stride, /*rank=*/1);
  Index count = node.unify(indices.dim(0), values.dim(0), "the numbers of indices and of values");
  Shape shape = denseShapeInput(node, first + 2 * stride, indices);
  SparseTensor x{reshape(indices, {count, shape.size()}), reshape(values, count), shape};
  Tensor isInside = x.isInside();
  requireAll(node, count, isInside, "an index is out of range for its dense shape");
  return x;
}

Shape SparseTensor::placeOf(const Index &entry) const {
  return llvm::map_to_vector<4>(coordinatesOf(entry), [](const Expr &x) { return Index::of(x); });
}

Exprs SparseTensor::coordinatesOf(const Index &entry) const {
  return llvm::map_to_vector(llvm::seq(rank()), [&](int64_t axis) {
    return convert(indices({entry, axis}), DType::Int64);
  });
}

Tensor SparseTensor::isInside() const {
  Exprs sizes = wideSizes(shape);
  return map(count(), [&](Indices i) {
    Expr fits = boolean(true);
    for (auto [coordinate, size] : llvm::zip_equal(coordinatesOf(i[0]), sizes))
      fits = fits & (coordinate >= 0) & (coordinate < size);
    return fits;
  });
}

Results SparseTensor::results() const {
  return {indices, values, tensorOf(Index(rank()), Exprs(Indices(shape)), DType::Int64)};
}

SparseTensor SparseTensor::moved(Indices newShape, function_ref<Exprs(Exprs)> move) const {
  Tensor places = mapTuples(count(), std::ssize(newShape), DType::Int64,
                            [&](Indices i) { return move(coordinatesOf(i[0])); });
  return {places, values, Shape(newShape)};
}

SparseTensor SparseTensor::shifted(Indices newShape, Indices offsets) const {
  Exprs shifts = wideSizes(offsets);
  return moved(newShape, [&](Exprs coordinates) {
    for (auto [coordinate, shift] : llvm::zip_equal(coordinates, shifts))
      coordinate = coordinate + shift;
    return coordinates;
  });
}

SparseTensor SparseTensor::entriesAt(const Tensor &entries) const {
  return {slicesAt(indices, 1, entries), slicesAt(values, 1, entries), shape};
}

SparseTensor SparseTensor::followedBy(const SparseTensor &other) const {
  auto join = [&](const Tensor &first, const Tensor &second) {
    return map(replaced(first.shape(), 0, count() + other.count()), [&](Indices i) {
      Expr isFirst = i[0] < count();
      Expr early = first.readIf(isFirst, i, 0);
      Expr late = second.readIf(!isFirst, replaced(i, 0, i[0] - count()), 0);
      return select(isFirst, early, late.like(early));
    });
  };
  return {join(indices, other.indices), join(values, other.values), shape};
}

SparseTensor SparseTensor::sorted(const Node &node) const {
  node.require(count() <= kMaxHeapItems, "takes at most {0} entries, and has {1}",
               {kMaxHeapItems, count()});
  auto precedes = [&](Indices, const Index &first, const Index &second) {
    Expr isEarlier = boolean(false);
    for (int64_t axis : llvm::reverse(llvm::seq(rank()))) {
      Expr a = indices({first, axis});
      Expr b = indices({second, axis});
      isEarlier = (a < b) | ((a == b) & isEarlier);
    }
    return isEarlier;
  };
  return entriesAt(firstInOrder({}, count(), count(), precedes));
}

RowSplits SparseTensor::runs(int64_t depth) const {
  return {positionsWhere(map(count() + 1, [&](Indices i) {
    Expr isSplit = (i[0] == 0) | (i[0] == count());
    for (int64_t axis = 0; axis < depth; ++axis) {
      Expr before = indices.readPadded({i[0] - 1, axis}, 0);
      isSplit = isSplit | (before != indices.readPadded({i[0], axis}, 0));
    }
    return isSplit;
  }))};
}
