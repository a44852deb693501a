// The serial form uses a hash table, and the parallel one sorts.

#include "compiler/algorithms/Unique.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Fork.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/Scan.h"
#include "compiler/algorithms/Sort.h"
#include "dialects/expr/Control.h"

using namespace mlir;
using namespace tfaot;

/// So that slots, of which there are twice as many, can be counted in 32 bits.
constexpr int64_t kMaxKeys = INT32_MAX / 2;
constexpr int kEmptySlot = -1;

/// Fibonacci hashing: the top half of the product depends on every bit of the element.
static Expr mixedInto(const Expr &hash, const Expr &element) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  Expr bits = element;
  if (element.isFloat())
    bits = select(element == 0, 0, element)
               .bitsAs(builder().getIntegerType(element.type().getIntOrFloatBitWidth()));
  return ((convert(hash, DType::UInt64) >> 32) ^ convert(bits, DType::UInt64)) * kGoldenRatio;
}

namespace {

/// A key is a slice of `x`, and is named by its position along `axis`.
struct SliceKeys {
  const Index &count() const { return x.dim(axis); }

  /// Goes through the pairs of elements of two keys.
  Expr compare(const Index &first, const Index &second, const Expr &initial,
               function_ref<Expr(Expr soFar, Expr, Expr)> step) const {
    auto next = [&](Indices i, Carried soFar) {
      Expr element = x(inserted(i, axis, first));
      return Exprs{step(soFar[0], element, x(inserted(i, axis, second)))};
    };
    return forEach(removed(x.shape(), axis), initial, next).front();
  }

  Expr areEqual(const Index &first, const Index &second) const {
    return compare(first, second, boolean(true),
                   [](Expr soFar, Expr a, Expr b) { return soFar & (a == b); });
  }

  /// An order in which equal keys are neighbours, and stay as they were among themselves.
  Expr isLater(const Expr &first, const Expr &second) const {
    return compare(Index::of(first), Index::of(second), first > second,
                   [](Expr soFar, Expr a, Expr b) {
                     return select((a == b) | (isNan(a) & isNan(b)), soFar, (a > b) | isNan(a));
                   });
  }

  const Tensor &x;
  int64_t axis;
};

/// A hash table with open addressing, at most half full. A slot holds a key's place in `keys`.
struct KeyTable : SliceKeys {
  Expr homeSlot(const Index &key) const {
    auto mix = [&](Indices i, Carried hash) {
      return Exprs{mixedInto(hash[0], x(inserted(i, axis, key)))};
    };
    Expr hash = forEach(removed(x.shape(), axis), convert(0, DType::UInt64), mix).front();
    Expr fraction = convert(hash, DType::UInt64) >> 32;
    return convert((fraction * convert(capacity, DType::UInt64)) >> 32, DType::Int32);
  }

  /// The slot that has `key`, or the empty one where it belongs.
  Index find(const Index &key) const {
    auto holdsAnother = [&](Carried slot) {
      Expr place = slots.load(Index::of(slot[0]));
      Index held = Index::of(keys.load(Index::of(max(place, 0))));
      return (place != kEmptySlot) & !areEqual(held, key);
    };
    auto next = [&](Carried slot) {
      Expr following = slot[0] + 1;
      return Exprs{select(following == Expr(capacity).like(following), 0, following)};
    };
    return Index::of(whileLoop(homeSlot(key), holdsAnother, next).front());
  }

  /// The place of `key`, which is `fresh` if it has not been seen.
  Expr insert(const Index &key, const Expr &fresh) const {
    Index slot = find(key);
    Expr place = slots.load(slot);
    Expr isNew = place == kEmptySlot;
    ifThen(isNew, [&] { keys.store(Index::of(fresh), key); });
    // NaN can never be found, and would only make one long run of full slots.
    ifThen(isNew & areEqual(key, key), [&] { slots.store(slot, fresh); });
    return select(isNew, fresh, place);
  }

  Index capacity;
  Buffer slots, keys;
};

/// What both forms find: the distinct keys, how often each occurs, their number, and each key's
/// place among them. The first two have room for all keys.
struct Distinct {
  enum : uint8_t { Keys, Counts, Total, Places };
};

} // namespace

static SmallVector<Tensor> distinctByHashing(const SliceKeys &keys, DType placeType) {
  const Index &size = keys.count();
  Index capacity = 2 * size + 1;
  SmallVector<Tensor> initial{filled(size, 0, DType::Int32), filled(size, 0, placeType),
                              emptyTensor({}, DType::Int32), emptyTensor(size, placeType),
                              filled(capacity, kEmptySlot, DType::Int32)};
  SmallVector<Tensor> found = serial({}, initial, [&](Indices, ArrayRef<Buffer> buffers) {
    KeyTable table{keys, capacity, buffers.back(), buffers[Distinct::Keys]};
    Exprs total = forRange(0, size, convert(0, DType::Int32), [&](const Index &i, Carried seen) {
      Expr place = table.insert(i, seen[0]);
      buffers[Distinct::Places].store(i, place);
      Index at = Index::of(place);
      buffers[Distinct::Counts].store(at, buffers[Distinct::Counts].load(at) + 1);
      return Exprs{max(seen[0], place + 1)};
    });
    buffers[Distinct::Total].store({}, total[0]);
  });
  found.pop_back();
  return found;
}

/// For each key, the first that equals it; and for each such first key, how many do. Both are read
/// off the runs of equal keys in their sorted order.
static std::pair<Tensor, Tensor> firstEqualKeys(const SliceKeys &keys) {
  const Index &size = keys.count();
  Tensor order = mergeSort({}, size, size, [&](Indices, const Expr &first, const Expr &second) {
    return keys.isLater(first, second);
  });
  auto keyAt = [&](const Index &rank) { return Index::of(order(rank)); };
  auto markStart = [&](Indices i, ArrayRef<Buffer> starts) {
    starts[0].store(i, !keys.areEqual(keyAt(max(i[0] - 1, 0)), keyAt(i[0])));
  };
  Tensor startsRun = serial(size, emptyTensor(size, DType::Bool), markStart).front();

  auto ownStart = [&](Indices, const Index &rank) {
    return select(startsRun(rank), convert(rank, DType::Int32), 0);
  };
  enum : uint8_t { Firsts, Counts };
  auto noteRun = [&](const Scan::Step &step, ArrayRef<Buffer> buffers) {
    Index start = Index::of(step.after);
    Index first = keyAt(start);
    Index next = step.position + 1;
    buffers[Firsts].store(keyAt(step.position), first);
    ifThen(startsRun.readPadded(next, true), [&] { buffers[Counts].store(first, next - start); });
  };
  Scan latestStart{{}, size, ownStart, convert(0, DType::Int32), max};
  SmallVector<Tensor> runs = latestStart.inBlocks(
      {emptyTensor(size, DType::Int32), emptyTensor(size, DType::Int32)}, noteRun);
  return {runs[Firsts], runs[Counts]};
}

static SmallVector<Tensor> distinctBySorting(const SliceKeys &keys, DType placeType) {
  const Index &size = keys.count();
  auto [firsts, counts] = firstEqualKeys(keys);
  auto oneIfFirst = [&](Indices, const Index &key) {
    return convert(Index::of(firsts(key)) == key, DType::Int32);
  };
  auto number = [&](const Scan::Step &step, ArrayRef<Buffer> buffers) {
    ifThen(step.after > step.before, [&] {
      Index place = Index::of(step.before);
      buffers[Distinct::Keys].store(place, step.position);
      buffers[Distinct::Counts].store(place, counts(step.position));
      buffers[Distinct::Places].store(step.position, step.before);
    });
    ifThen(step.position == size - 1, [&] { buffers[Distinct::Total].store({}, step.after); });
  };
  SmallVector<Tensor> initial{emptyTensor(size, DType::Int32), emptyTensor(size, placeType),
                              emptyTensor({}, DType::Int32), emptyTensor(size, placeType)};
  SmallVector<Tensor> found =
      Scan{{}, size, oneIfFirst, convert(0, DType::Int32)}.inBlocks(initial, number);
  Tensor placesOfFirsts = found[Distinct::Places];
  found[Distinct::Places] =
      map(size, [&](Indices i) { return placesOfFirsts(Index::of(firsts(i))); });
  return found;
}

UniqueSlices tfaot::uniqueSlices(const Checker &checker, const Tensor &x, int64_t axis,
                                 DType placeType) {
  const Index &size = x.dim(axis);
  checker.require(size <= kMaxKeys, "takes at most {0} elements, and has {1}", {kMaxKeys, size});

  SliceKeys keys{x, axis};
  SmallVector<Tensor> found = serialOrParallel(
      {}, size, [&] { return distinctByHashing(keys, placeType); },
      [&] { return distinctBySorting(keys, placeType); });
  Index total = indexOnHost(found[Distinct::Total]);
  Tensor distinct = map(replaced(x.shape(), axis, total), [&](Indices i) {
    return x(replaced(i, axis, Index::of(found[Distinct::Keys](i[axis]))));
  });
  return {distinct, found[Distinct::Places], sliced(found[Distinct::Counts], 0, 0, total)};
}
