#include "compiler/algorithms/Coordinates.h"

#include "compiler/algorithms/Axes.h"

using namespace mlir;
using namespace tfaot;

Tensor tfaot::mapTuples(Indices shape, int64_t length, DType dtype,
                        function_ref<Exprs(Indices)> elements) {
  return map(joined(shape, Index(length)), [&](Indices i) {
    Expr chosen = convert(0, dtype);
    for (auto [number, element] : llvm::enumerate(elements(i.drop_back())))
      chosen = select(i.back() == number, convert(element, dtype), chosen);
    return chosen;
  });
}

Tensor tfaot::computeTuples(const Index &count, int64_t length, DType dtype,
                            function_ref<Exprs(const Index &)> elements) {
  auto storeTuple = [&](Indices i, ArrayRef<Buffer> tuples) {
    for (auto [number, element] : llvm::enumerate(elements(i[0])))
      tuples[0].store({i[0], number}, element);
  };
  return serial(count, emptyTensor({count, length}, dtype), storeTuple).front();
}

Exprs tfaot::wideSizes(Indices shape) {
  return llvm::map_to_vector(shape, [](const Index &size) { return convert(size, DType::Int64); });
}

Exprs tfaot::unravelled(Expr position, ArrayRef<Expr> sizes) {
  Exprs point(sizes.size());
  for (auto [coordinate, size] : llvm::reverse(llvm::zip_equal(point, sizes))) {
    coordinate = position % max(size, 1);
    position = position / max(size, 1);
  }
  return point;
}
