#include "compiler/algorithms/Scatter.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Fork.h"
#include "compiler/algorithms/Sort.h"
#include "dialects/expr/Control.h"

using namespace mlir;
using namespace tfaot;

namespace {

struct SliceUpdates {
  Indices placeShape() const { return dest.shape().take_front(depth); }
  Indices sliceShape() const { return dest.shape().drop_front(depth); }

  Tensor serially() const {
    auto updateLine = [&](Indices inner, ArrayRef<Buffer> result) {
      forEach(picks, {}, [&](Indices outer, Carried) {
        Shape place = placeOf(outer);
        ifThen(inBounds(place, placeShape()), [&] {
          Shape at = joined(place, inner);
          result[0].store(at, update(result[0].load(at), {outer, inner}));
        });
        return Exprs();
      });
    };
    return serial(sliceShape(), dest, updateLine).front();
  }

  /// A stable sort by place makes a run of the picks of each slice, which its first pick applies.
  Tensor bySorting() const {
    constexpr int kNowhere = -1;
    Index count = product(picks);
    Tensor slices = map(count, [&](Indices i) {
      Shape place = placeOf(delinearize(i[0], picks));
      Expr slice = convert(linearize(place, placeShape()), DType::Int32);
      return select(inBounds(place, placeShape()), slice, kNowhere);
    });
    Tensor order = mergeSort({}, count, count, [&](Indices, const Expr &first, const Expr &second) {
      Expr a = slices(Index::of(first));
      Expr b = slices(Index::of(second));
      return select(a == b, first > second, a > b);
    });
    Tensor sorted = map(count, [&](Indices i) { return slices(Index::of(order(i))); });

    auto applyRun = [&](Indices i, ArrayRef<Buffer> result) {
      Expr slice = sorted(i[0]);
      Indices inner = i.drop_front();
      enum : uint8_t { Next, Element };
      auto isInRun = [&](Carried run) {
        return sorted.readPadded(Index::of(run[Next]), kNowhere) == slice;
      };
      auto applyNext = [&](Carried run) {
        Shape outer = delinearize(Index::of(order(Index::of(run[Next]))), picks);
        return Exprs{run[Next] + 1, convert(update(run[Element], {outer, inner}), dest.dtype())};
      };
      // The picks that go nowhere come first, and so start no run.
      ifThen(slice != sorted.readPadded(i[0] - 1, kNowhere), [&] {
        Shape at = joined(Index::of(slice), inner);
        Exprs first{convert(i[0], DType::Int32), result[0].load(at)};
        result[0].store(at, whileLoop(first, isInRun, applyNext)[Element]);
      });
    };
    Tensor stacked = reshape(dest, joined(product(placeShape()), sliceShape()));
    return reshape(serial(joined(count, sliceShape()), stacked, applyRun).front(), dest.shape());
  }

  const Tensor &dest;
  size_t depth;
  Indices picks;
  function_ref<Shape(Indices)> placeOf;
  function_ref<Expr(const Expr &, Pick)> update;
};

} // namespace

Tensor tfaot::updateSlices(const Tensor &dest, size_t depth, Indices picks,
                           function_ref<Shape(Indices)> placeOf,
                           function_ref<Expr(const Expr &, Pick)> update) {
  SliceUpdates updates{dest, depth, picks, placeOf, update};
  return serialOrParallel(
      updates.sliceShape(), product(picks), [&] { return updates.serially(); },
      [&] { return updates.bySorting(); });
}

Shape tfaot::placeAt(const Tensor &indices, Indices pick, int64_t depth) {
  Shape place;
  for (int64_t axis = 0; axis < depth; ++axis)
    place.push_back(Index::of(indices(joined(pick, Index(axis)))));
  return place;
}
