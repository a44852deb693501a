#include "compiler/lowering/TensorList.h"

#include "compiler/lowering/Branch.h"
#include "dialects/expr/Replay.h"

using namespace mlir;
using namespace tfaot;

void TensorList::allocate(Indices shape, DType dtype) {
  storage = filled(joined(size, shape), 0, dtype);
  ragged = llvm::SmallBitVector(shape.size());
}

void TensorList::materialize() {
  if (!repeated.exists())
    return;
  Tensor element = std::exchange(repeated, {});
  storage = map(joined(size, element.shape()), [&](Indices i) { return element(i.drop_front()); });
  ragged = llvm::SmallBitVector(element.rank());
  mayRepeat = false;
}

void TensorList::makeRagged(const llvm::SmallBitVector &axes) {
  if (!isRagged() && axes.any()) {
    Index rank = roomShape().size();
    Tensor shape = tensorOf(rank, Exprs(roomShape().begin(), roomShape().end()), DType::Int32);
    dims = map({storage.dim(0), rank}, [&](Indices i) { return shape(i[1]); });
  }
  ragged |= axes;
}

static Tensor paddedTo(const Tensor &x, Indices shape, int64_t fill) {
  return map(shape, [&](Indices i) { return x.readPadded(i, fill); });
}

void TensorList::reserve(const Index &count, Indices shape) {
  const Index &rows = storage.dim(0);
  Expr fits = count <= rows;
  // Doubling keeps the cost of a run of appends linear.
  Index wanted = max(count, rows * 2);
  // A loop's gradient states its trip count, which is usually reached.
  constexpr int64_t kMaxReservedElements = 1 << 26;
  if (maxElements > 0 && (product(shape) * maxElements <= kMaxReservedElements).isTrue())
    wanted = max(count, maxElements);
  Shape larger{fits.isTrue() ? rows : asExtent(Index::of(select(fits, rows, wanted)))};
  for (auto [have, need] : llvm::zip_equal(roomShape(), shape)) {
    fits = fits & (need <= have);
    larger.push_back(max(have, need));
  }
  auto grow = [&]() -> Edge {
    TensorList grown = *this;
    grown.storage = paddedTo(storage, larger, 0);
    if (isRagged())
      grown.dims = paddedTo(dims, {larger.front(), dims.dim(1)}, kUnwritten);
    return grown;
  };
  *this = *choose(fits, [&]() -> Edge { return *this; }, grow).list();
}

bool TensorList::widenTo(const TensorList &other, function_ref<bool(const Index &)> isAvailable) {
  if (!other.hasStorage())
    return false;
  if (hasStorage()) {
    bool changes = other.ragged.test(ragged);
    makeRagged(other.ragged);
    return changes;
  }
  Shape shape(other.roomShape());
  llvm::SmallBitVector axes = other.ragged;
  for (auto [axis, extent] : llvm::enumerate(shape))
    if (axes[axis] || !isAvailable(extent)) {
      axes.set(axis);
      extent = 0;
    }
  allocate(shape, other.storage.dtype());
  if (other.imaginary.exists())
    imaginary = filled(storage.shape(), 0, storage.dtype());
  ragged = axes;
  if (isRagged())
    dims = filled({size, shape.size()}, kUnwritten, DType::Int32);
  return true;
}
