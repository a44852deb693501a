// The distinct slices along an axis, in the order that they first appear. As in TensorFlow, -0.0
// equals 0.0 and each NaN is distinct.

#include "compiler/ops/HostValues.h"
#include "compiler/ops/families/Axes.h"
#include "compiler/ops/families/Elementwise.h"

using namespace mlir;
using namespace tfaot;

/// So that slots, of which there are twice as many, can be counted in 32 bits.
constexpr int64_t kMostKeys = INT32_MAX / 2;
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
/// A hash table with open addressing, at most half full. A key is a slice of `x`, and is named by
/// its position along `axis`. A slot holds a key's place in `keys`.
struct KeyTable {
  Expr homeSlot(const Index &key) const {
    auto mix = [&](Indices i, Carried hash) {
      return Exprs{mixedInto(hash[0], x(inserted(i, axis, key)))};
    };
    Expr hash = forEach(removed(x.shape(), axis), convert(0, DType::UInt64), mix).front();
    Expr fraction = convert(hash, DType::UInt64) >> 32;
    return convert((fraction * convert(capacity, DType::UInt64)) >> 32, DType::Int32);
  }

  Expr areEqual(const Index &first, const Index &second) const {
    auto compare = [&](Indices i, Carried soFar) {
      Expr element = x(inserted(i, axis, first));
      return Exprs{soFar[0] & (element == x(inserted(i, axis, second)))};
    };
    return forEach(removed(x.shape(), axis), boolean(true), compare).front();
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

  const Tensor &x;
  int64_t axis;
  Index capacity;
  Buffer slots, keys;
};
} // namespace

static Results unique(const Node &node) {
  SmallVector<int64_t> axes = node.inputCount() > 1 ? node.integers(1) : SmallVector<int64_t>();
  if (axes.size() > 1)
    node.refuse("takes at most one axis");
  const Tensor &x = axes.empty() ? node.input(0, /*rank=*/1) : node.input(0);
  int64_t axis = axes.empty() ? 0 : node.axis(axes.front(), x.rank());
  DType placeType = integerTypeAttr(node, "out_idx", DType::Int32);
  const Index &size = x.dim(axis);
  node.require(size <= kMostKeys, "takes at most {0} elements, and has {1}", {kMostKeys, size});
  Index capacity = 2 * size + 1;

  enum : uint8_t { Slots, Keys, Places, Counts, Total };
  SmallVector<Tensor> initial{filled(capacity, kEmptySlot, DType::Int32),
                              filled(size, 0, DType::Int32), emptyTensor(size, placeType),
                              filled(size, 0, placeType), emptyTensor({}, DType::Int32)};
  SmallVector<Tensor> found = serial({}, initial, [&](Indices, ArrayRef<Buffer> buffers) {
    KeyTable table{x, axis, capacity, buffers[Slots], buffers[Keys]};
    Exprs total = forRange(0, size, convert(0, DType::Int32), [&](const Index &i, Carried seen) {
      Expr place = table.insert(i, seen[0]);
      buffers[Places].store(i, place);
      Index at = Index::of(place);
      buffers[Counts].store(at, buffers[Counts].load(at) + 1);
      return Exprs{max(seen[0], place + 1)};
    });
    buffers[Total].store({}, total[0]);
  });

  Index total = Index::of(hostElements(found[Total]).front());
  Tensor distinct = map(replaced(x.shape(), axis, total), [&](Indices i) {
    return x(replaced(i, axis, Index::of(found[Keys](i[axis]))));
  });
  return {distinct, found[Places], sliced(found[Counts], 0, 0, total)};
}

static const OpFamily uniqueOps([](OpTable &ops) {
  ops.add("Unique", unique).needsRank(0, 1);
  ops.add("UniqueWithCounts", unique).needsRank(0, 1);
  ops.add("UniqueV2", unique);
  ops.add("UniqueWithCountsV2", unique);
});
