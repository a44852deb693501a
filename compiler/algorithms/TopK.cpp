// Numbers become unsigned keys. Short lines count each key's rank, a few of many are kept in a
// heap, and otherwise a radix sort orders them all.

#include "compiler/algorithms/TopK.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Fork.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/Sort.h"
#include "dialects/expr/Control.h"

using namespace mlir;
using namespace tfaot;

constexpr int64_t kMaxRankedLength = 64;
constexpr int64_t kDigitBits = 8, kDigits = 1 << kDigitBits;
/// A heap is faster while it holds no more than this many items, or than one in this many.
constexpr int64_t kHeapAdvantage = 16;

/// The greater a number is, the less is its key.
static Expr keyOf(const Expr &x) {
  Type bits = builder().getIntegerType(x.type().getIntOrFloatBitWidth());
  Expr magnitudeBits = highest(bits, x.isUnsigned());
  if (!x.isFloat())
    return {(x ^ magnitudeBits).value(), /*isUnsigned=*/true};
  Expr own = select(x == 0, 0, x).bitsAs(bits);
  return {select(isNan(x), 0, select(own < 0, own, own ^ magnitudeBits)).value(),
          /*isUnsigned=*/true};
}

static Tensor positionsOfLeast(const Tensor &keys) {
  Shape shape = joined(keys.shape().drop_back(), Index(1));
  auto keyAt = [&](Indices i, Indices k) { return keys(joined(i.drop_back(), k)); };
  Tensor least = reduce(prim::Combiner::Min, shape, keys.dim(-1), keyAt);
  return reduce(prim::Combiner::Min, shape, keys.dim(-1), [&](Indices i, Indices k) {
    Expr key = keyAt(i, k);
    return select(key == least(i), convert(k[0], DType::Int32), INT32_MAX);
  });
}

static Tensor sortByRanks(const Tensor &keys) {
  Tensor ranks = reduce(prim::Combiner::Add, keys.shape(), keys.dim(-1), [&](Indices i, Indices k) {
    Expr own = keys(i);
    Expr other = keys(joined(i.drop_back(), k));
    Expr position = convert(i.back(), DType::Int32);
    Expr isAfter = position > convert(k[0], DType::Int32);
    return convert(select(own == other, isAfter, own > other), DType::Int32);
  });
  return mapInto(emptyTensor(keys.shape(), DType::Int32), keys.shape(), [&](Indices i) {
    return Placed{i.back(), joined(i.drop_back(), Index::of(ranks(i)))};
  });
}

/// From the lowest digit up. Each pass moves the positions to the other of two rows.
static Tensor sortByDigits(const Tensor &keys) {
  Indices lines = keys.shape().drop_back();
  const Index &size = keys.dim(-1);
  int64_t passes = getElementTypeOrSelf(keys.value()).getIntOrFloatBitWidth() / kDigitBits;
  auto sortLine = [&](Indices line, ArrayRef<Buffer> buffers) {
    const Buffer &positions = buffers[0], &counts = buffers[1];
    forIndependent(0, size, [&](const Index &i) { positions.store(joined(line, Index(0), i), i); });
    forRange(0, passes, [&](const Index &pass) {
      auto takeNext = [&](const Index &position) {
        Expr key = keys(joined(line, position));
        Expr digit = convert(key >> Expr(pass * kDigitBits).like(key), DType::UInt8);
        Shape at = joined(line, Index::of(digit));
        Expr count = counts.load(at);
        counts.store(at, count + 1);
        return count;
      };
      forIndependent(0, kDigits, [&](const Index &digit) { counts.store(joined(line, digit), 0); });
      forRange(0, size, takeNext);
      forRange(0, kDigits, convert(0, DType::Int32), [&](const Index &digit, Carried start) {
        Expr count = counts.load(joined(line, digit));
        counts.store(joined(line, digit), start[0]);
        return Exprs{start[0] + count};
      });
      forRange(0, size, [&](const Index &i) {
        Expr position = positions.load(joined(line, pass % 2, i));
        positions.store(joined(line, 1 - pass % 2, Index::of(takeNext(Index::of(position)))),
                        position);
      });
    });
  };
  Tensor both = serial(lines,
                       {emptyTensor(joined(lines, Index(2), size), DType::Int32),
                        emptyTensor(joined(lines, Index(kDigits)), DType::Int32)},
                       sortLine)[0];
  return map(keys.shape(),
             [&](Indices i) { return both(joined(i.drop_back(), Index(passes % 2), i.back())); });
}

Tensor tfaot::topKPositions(const Tensor &x, const Index &k) {
  Indices lines = x.shape().drop_back();
  const Index &size = x.dim(-1);
  auto firstOf = [&](Tensor (*sort)(const Tensor &)) {
    return sliced(sort(mapUnary(x, keyOf)), x.rank() - 1, 0, k);
  };
  if (k.is(1))
    return positionsOfLeast(mapUnary(x, keyOf));
  if ((size <= min(kMaxRankedLength, k * kHeapAdvantage)).isTrue())
    return firstOf(sortByRanks);

  auto isWorse = [&](Indices line, const Expr &first, const Expr &second) {
    Expr a = x(joined(line, Index::of(first)));
    Expr b = x(joined(line, Index::of(second)));
    Expr areTied = (a == b) | (isNan(a) & isNan(b));
    return select(areTied, first > second, (a < b) | isNan(b));
  };
  auto serialForm = [&] {
    return eitherForm((k > kHeapAdvantage) & (k * kHeapAdvantage >= size),
                      [&] { return firstOf(sortByDigits); },
                      [&] { return heapSort(lines, k, size, isWorse); });
  };
  return serialOrParallel(lines, size, serialForm,
                          [&] { return mergeSort(lines, k, size, isWorse); });
}
