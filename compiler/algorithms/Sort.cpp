// The serial form is a heap sort, or a natural merge sort. The parallel one merges sorted runs in
// pairs, a launch for each level: every item finds its own place, by bisecting the other run.

#include "compiler/algorithms/Sort.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Fork.h"
#include "compiler/algorithms/Heap.h"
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

Tensor tfaot::heapSort(Indices lines, const Index &count, const Index &size, IsLater isLater) {
  auto sortLine = [&](Indices line, ArrayRef<Buffer> places) {
    auto isWorse = [&](const Expr &a, const Expr &b) { return isLater(line, a, b); };
    ifThen(count > 0, [&] { sortBest({places[0], line, isWorse}, count, size); });
  };
  return serial(lines, emptyTensor(joined(lines, count), DType::Int32), sortLine).front();
}

/// Each pass merges the runs that it finds in pairs, into the other of two rows. So one pass serves
/// items that are in order already, or are two such lists.
static Tensor naturalMergeSort(Indices lines, const Index &size, IsLater isLater) {
  auto sortLine = [&](Indices line, ArrayRef<Buffer> rows) {
    auto itemAt = [&](const Index &row, const Expr &place) {
      return rows[0].load(joined(line, row, Index::of(place)));
    };
    Expr count = convert(size, DType::Int32), last = count - 1;
    auto endOfRun = [&](const Index &row, const Expr &begin) {
      auto goesOn = [&](Carried end) {
        Expr before = itemAt(row, end[0] - 1);
        return (end[0] < count) & !isLater(line, before, itemAt(row, min(end[0], last)));
      };
      return whileLoop(min(begin + 1, count), goesOn,
                       [](Carried end) { return Exprs{end[0] + 1}; })[0];
    };
    auto mergePair = [&](const Index &row, const Expr &begin) {
      Expr middle = endOfRun(row, begin), end = endOfRun(row, middle);
      forRange(
          Index::of(begin), Index::of(end), {begin, middle}, [&](const Index &to, Carried from) {
            Expr left = itemAt(row, min(from[0], last)), right = itemAt(row, min(from[1], last));
            Expr takesRight = (from[0] == middle) | ((from[1] < end) & isLater(line, left, right));
            rows[0].store(joined(line, 1 - row, to), select(takesRight, right, left));
            return Exprs{select(takesRight, from[0], from[0] + 1),
                         select(takesRight, from[1] + 1, from[1])};
          });
      return end;
    };
    forIndependent(0, size, [&](const Index &i) { rows[0].store(joined(line, Index(0), i), i); });
    enum : uint8_t { Row, LastBegin };
    Expr zero = convert(0, DType::Int32);
    auto mergeAll = [&](Carried state) {
      Exprs ends = whileLoop(
          {zero, zero}, [&](Carried pair) { return pair[1] < count; },
          [&](Carried pair) { return Exprs{pair[1], mergePair(Index::of(state[Row]), pair[1])}; });
      return Exprs{1 - state[Row], ends[0]};
    };
    Expr isSorted = ifElse(
        size > 0, [&] { return Exprs{endOfRun(0, zero) == count}; },
        [] { return Exprs{boolean(true)}; })[0];
    Expr row = whileLoop(
        {zero, select(isSorted, zero, last)}, [](Carried state) { return state[LastBegin] > 0; },
        mergeAll)[Row];
    ifThen(row == 1, [&] {
      forIndependent(0, size, [&](const Index &i) {
        rows[0].store(joined(line, Index(0), i), rows[0].load(joined(line, Index(1), i)));
      });
    });
  };
  Tensor both =
      serial(lines, emptyTensor(joined(lines, Index(2), size), DType::Int32), sortLine).front();
  return map(joined(lines, size),
             [&](Indices i) { return both(joined(i.drop_back(), Index(0), i.back())); });
}

Tensor tfaot::sortPositions(Indices lines, const Index &count, const Index &size, IsLater isLater) {
  return serialOrParallel(
      lines, size,
      [&] {
        return count.is(size) ? naturalMergeSort(lines, size, isLater)
                              : heapSort(lines, count, size, isLater);
      },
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

Tensor tfaot::risingPartitionPoints(const Index &count, const Index &size,
                                    function_ref<Expr(Indices, const Index &)> holds) {
  constexpr int64_t kLongStep = 16;
  auto sweep = [&](Indices, ArrayRef<Buffer> counts) {
    Expr end = convert(size, DType::Int64);
    forRange(0, count, convert(0, DType::Int64), [&](const Index &i, Carried before) {
      Expr point = before[0];
      auto holdsAfter = [&](const Expr &from, int64_t step) {
        return ifElse(
            from + step <= end, [&] { return Exprs{holds(i, Index::of(from + (step - 1)))}; },
            [] { return Exprs{boolean(false)}; })[0];
      };
      point = ifElse(
          holdsAfter(point, 1),
          [&] {
            Exprs found{point + 1};
            for (int64_t step : {kLongStep, int64_t{1}})
              found = whileLoop(
                  found, [&](Carried at) { return holdsAfter(at[0], step); },
                  [&](Carried at) { return Exprs{at[0] + step}; });
            return found;
          },
          [&] { return Exprs{point}; })[0];
      counts[0].store(i, point);
      return Exprs{point};
    });
  };
  return onCpuOrGpu([&] { return serial({}, emptyTensor(count, DType::Int64), sweep).front(); },
                    [&] { return partitionPoints(count, size, holds); });
}
