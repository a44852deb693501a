// The serial form is a heap sort. The parallel one merges sorted runs in pairs, a launch for each
// level: every item finds its own place, by bisecting the other run.

#include "compiler/algorithms/Sort.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Fork.h"
#include "compiler/algorithms/Heap.h"
#include "compiler/algorithms/ScalarMath.h"
#include "dialects/expr/Control.h"

using namespace mlir;
using namespace tfaot;

/// In the first runs each item is compared with all others. That costs about as much as one level
/// of merging, since a wave reads the same items, and spares five.
constexpr int64_t kFirstRun = 32;

namespace {

/// The sorted runs of a line lie end to end. Each has the first `count` of a span of items.
struct MergeSort {
  Index runLength(const Index &span) const { return count.is(size) ? span : min(span, count); }
  /// How many items all runs have. The last may be short.
  Index itemsLeft(const Index &span) const {
    return count.is(size) ? size : size / span * runLength(span) + min(size % span, count);
  }

  /// No later level needs more room than the first.
  Tensor emptyRuns() const {
    return emptyTensor(joined(lines, itemsLeft(kFirstRun)), DType::Int32);
  }

  void place(const Buffer &runs, Indices line, const Index &span, const Index &run,
             const Index &rank, const Expr &item) const {
    ifThen(count.is(size) ? boolean(true) : rank < count,
           [&] { runs.store(joined(line, run * runLength(span) + rank), item); });
  }

  Tensor firstRuns() const {
    auto rankItem = [&](Indices i, ArrayRef<Buffer> runs) {
      Indices line = i.drop_back();
      Expr item = convert(i.back(), DType::Int32);
      Index run = i.back() / kFirstRun;
      auto countEarlier = [&](const Index &other, Carried rank) {
        Expr isEarlier = isLater(line, item, convert(other, DType::Int32));
        return Exprs{select(isEarlier, rank[0] + 1, rank[0])};
      };
      Index end = min((run + 1) * kFirstRun, size);
      Expr rank = forRange(run * kFirstRun, end, convert(0, DType::Int32), countEarlier).front();
      place(runs[0], line, kFirstRun, run, Index::of(rank), item);
    };
    return serial(joined(lines, size), emptyRuns(), rankItem).front();
  }

  Tensor mergePairs(const Index &span, const Tensor &runs) const {
    Index length = runLength(span);
    Index items = itemsLeft(span);
    auto moveItem = [&](Indices i, ArrayRef<Buffer> merged) {
      Indices line = i.drop_back();
      Expr item = runs(i);
      Index run = i.back() / length;
      Index otherRun = run + 1 - run % 2 * 2;
      Index begin = min(otherRun * length, items);
      Expr earlier = bisect(min(length, items - begin), DType::Int32, [&](const Index &other) {
        return isLater(line, item, runs(joined(line, begin + other)));
      });
      Index rank = i.back() - run * length + Index::of(earlier);
      place(merged[0], line, 2 * span, run / 2, rank, item);
    };
    return serial(joined(lines, items), emptyRuns(), moveItem).front();
  }

  Indices lines;
  Index count, size;
  IsLater isLater;
};

} // namespace

Tensor tfaot::mergeSort(Indices lines, const Index &count, const Index &size, IsLater isLater) {
  MergeSort sort{lines, count, size, isLater};
  auto merge = [&](const Index &span, const Tensor &runs) { return sort.mergePairs(span, runs); };
  Tensor last = forGrowingSpans(kFirstRun, 2, size, sort.firstRuns(), merge);
  return sliced(last, std::ssize(lines), 0, count);
}

static Tensor heapSort(Indices lines, const Index &count, const Index &size, IsLater isLater) {
  auto sortLine = [&](Indices line, ArrayRef<Buffer> places) {
    auto isWorse = [&](const Expr &a, const Expr &b) { return isLater(line, a, b); };
    ifThen(count > 0, [&] { sortBest({places[0], line, isWorse}, count, size); });
  };
  return serial(lines, emptyTensor(joined(lines, count), DType::Int32), sortLine).front();
}

Tensor tfaot::sortPositions(Indices lines, const Index &count, const Index &size, IsLater isLater) {
  return serialOrParallel(
      lines, size, [&] { return heapSort(lines, count, size, isLater); },
      [&] { return mergeSort(lines, count, size, isLater); });
}

Expr tfaot::bisect(const Index &size, DType dtype, function_ref<Expr(const Index &)> holds) {
  enum : uint8_t { Low, High };
  auto isUndecided = [](Carried ends) { return ends[Low] < ends[High]; };
  auto halve = [&](Carried ends) {
    Expr middle = (ends[Low] + ends[High]) >> 1;
    Expr passes = holds(Index::of(middle));
    return Exprs{select(passes, middle + 1, ends[Low]), select(passes, ends[High], middle)};
  };
  return whileLoop({convert(0, dtype), convert(size, dtype)}, isUndecided, halve)[Low];
}

Tensor tfaot::firstInOrder(Indices lines, const Index &count, const Index &size,
                           Precedes precedes) {
  return sortPositions(
      lines, count, size, [&](Indices line, const Expr &first, const Expr &second) {
        Expr follows = precedes(line, Index::of(second), Index::of(first));
        return follows | ((first > second) & !precedes(line, Index::of(first), Index::of(second)));
      });
}

Tensor tfaot::partitionPoints(Indices shape, const Index &size,
                              function_ref<Expr(Indices, const Index &)> holds) {
  auto search = [&](Indices i, ArrayRef<Buffer> counts) {
    counts[0].store(i, bisect(size, DType::Int64, [&](const Index &k) { return holds(i, k); }));
  };
  return serial(shape, emptyTensor(shape, DType::Int64), search).front();
}

Tensor tfaot::topKPositions(const Tensor &x, const Index &k) {
  auto isWorse = [&](Indices line, const Expr &first, const Expr &second) {
    Expr a = x(joined(line, Index::of(first)));
    Expr b = x(joined(line, Index::of(second)));
    Expr areTied = (a == b) | (isNan(a) & isNan(b));
    return select(areTied, first > second, (a < b) | isNan(b));
  };
  return sortPositions(x.shape().drop_back(), k, x.dim(-1), isWorse);
}
