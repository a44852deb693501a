#include "compiler/algorithms/Heap.h"

#include "compiler/algorithms/Axes.h"
#include "dialects/expr/Control.h"

using namespace mlir;
using namespace tfaot;

Expr Heap::at(const Index &slot) const { return items.load(joined(line, slot)); }

void Heap::put(const Index &slot, const Expr &item) const { items.store(joined(line, slot), item); }

void Heap::order(const Index &size) const {
  forRange(0, size / 2, [&](const Index &step) {
    Index slot = size / 2 - 1 - step;
    sink(slot, at(slot), size);
  });
}

void Heap::sink(const Index &slot, const Expr &item, const Index &size) const {
  Expr last = convert(size - 1, DType::Int32);
  auto higherChild = [&](const Expr &parent) {
    Expr left = min(2 * parent + 1, last);
    Expr right = min(left + 1, last);
    return select(isAbove(at(Index::of(right)), at(Index::of(left))), right, left);
  };
  enum : uint8_t { Hole, Child };
  auto childIsAbove = [&](Carried slots) {
    return (2 * slots[Hole] < last) & isAbove(at(Index::of(slots[Child])), item);
  };
  auto raiseChild = [&](Carried slots) {
    put(Index::of(slots[Hole]), at(Index::of(slots[Child])));
    return Exprs{slots[Child], higherChild(slots[Child])};
  };
  Expr start = convert(slot, DType::Int32);
  put(Index::of(whileLoop({start, higherChild(start)}, childIsAbove, raiseChild)[Hole]), item);
}

void tfaot::sortBest(const Heap &heap, const Index &k, const Index &size) {
  forRange(0, k, [&](const Index &slot) { heap.put(slot, slot); });
  heap.order(k);
  forRange(k, size, [&](const Index &place) {
    Expr item = convert(place, DType::Int32);
    ifThen(heap.isAbove(heap.at(0), item), [&] { heap.sink(0, item, k); });
  });
  forRange(1, k, [&](const Index &step) {
    Index last = k - step;
    Expr item = heap.at(last);
    heap.put(last, heap.at(0));
    heap.sink(0, item, last);
  });
}
