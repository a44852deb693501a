// The distinct elements of a vector, in the order that they first appear. As in TensorFlow, -0.0
// equals 0.0 and each NaN is distinct.

#include "compiler/ops/HostValues.h"
#include "compiler/ops/families/Axes.h"
#include "compiler/ops/families/Elementwise.h"

using namespace mlir;
using namespace tfaot;

/// So that slots, of which there are twice as many, can be counted in 32 bits.
constexpr int64_t kMostKeys = INT32_MAX / 2;
constexpr int kEmptySlot = -1;

/// Fibonacci hashing: the top half of the product depends on every bit of the key.
static Expr homeSlot(const Expr &key, const Index &capacity) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  Expr bits = key;
  if (key.isFloat())
    bits = select(key == 0, 0, key)
               .bitsAs(builder().getIntegerType(key.type().getIntOrFloatBitWidth()));
  Expr hash = (convert(bits, DType::UInt64) * kGoldenRatio) >> 32;
  return convert((hash * convert(capacity, DType::UInt64)) >> 32, DType::Int32);
}

namespace {
/// A hash table with open addressing, at most half full. A slot holds a key's place in `keys`.
struct KeyTable {
  /// The slot that has `key`, or the empty one where it belongs.
  Index find(const Expr &key) const {
    auto holdsAnother = [&](Carried slot) {
      Expr place = slots.load(Index::of(slot[0]));
      return (place != kEmptySlot) & (keys.load(Index::of(max(place, 0))) != key);
    };
    auto next = [&](Carried slot) {
      Expr following = slot[0] + 1;
      return Exprs{select(following == Expr(capacity).like(following), 0, following)};
    };
    return Index::of(whileLoop(homeSlot(key, capacity), holdsAnother, next).front());
  }

  /// The place of `key`, which is `fresh` if it has not been seen.
  Expr insert(const Expr &key, const Expr &fresh) const {
    Index slot = find(key);
    Expr place = slots.load(slot);
    Expr isNew = place == kEmptySlot;
    ifThen(isNew, [&] { keys.store(Index::of(fresh), key); });
    // NaN can never be found, and would only make one long run of full slots.
    ifThen(isNew & !isNan(key), [&] { slots.store(slot, fresh); });
    return select(isNew, fresh, place);
  }

  Index capacity;
  Buffer slots, keys;
};
} // namespace

static Results unique(const Node &node) {
  const Tensor &x = node.input(0, /*rank=*/1);
  DType placeType = integerTypeAttr(node, "out_idx", DType::Int32);
  const Index &size = x.dim(0);
  node.require(size <= kMostKeys, "takes at most {0} elements, and has {1}", {kMostKeys, size});
  Index capacity = 2 * size + 1;

  enum : uint8_t { Slots, Keys, Places, Counts, Total };
  SmallVector<Tensor> initial{filled(capacity, kEmptySlot, DType::Int32),
                              filled(size, 0, x.dtype()), emptyTensor(size, placeType),
                              filled(size, 0, placeType), emptyTensor({}, DType::Int32)};
  SmallVector<Tensor> found = serial({}, initial, [&](Indices, ArrayRef<Buffer> buffers) {
    KeyTable table{capacity, buffers[Slots], buffers[Keys]};
    Exprs total = forRange(0, size, convert(0, DType::Int32), [&](const Index &i, Carried seen) {
      Expr place = table.insert(x(i), seen[0]);
      buffers[Places].store(i, place);
      Index at = Index::of(place);
      buffers[Counts].store(at, buffers[Counts].load(at) + 1);
      return Exprs{max(seen[0], place + 1)};
    });
    buffers[Total].store({}, total[0]);
  });

  Index total = Index::of(hostElements(found[Total]).front());
  return {sliced(found[Keys], 0, 0, total), found[Places], sliced(found[Counts], 0, 0, total)};
}

static const OpFamily uniqueOps([](OpTable &ops) {
  ops.add("Unique", unique).needsRank(0, 1);
  ops.add("UniqueWithCounts", unique).needsRank(0, 1);
});
