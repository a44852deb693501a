// Connectionist temporal classification. Scores are [time, batch, classes], and one class is a
// blank.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Compaction.h"
#include "compiler/algorithms/Lstm.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Compose.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/Repeat.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

/// The logarithm of a probability of 0.
constexpr double kImpossible = -std::numeric_limits<double>::infinity();

static const Tensor &ctcScores(const Node &node) {
  const Tensor &scores = typedInput(node, 0, Takes::Floats, /*rank=*/3);
  node.require((scores.dim(0) > 0) & (scores.dim(2) > 0), "has {0} steps and {1} classes",
               {scores.dim(0), scores.dim(2)});
  return scores;
}

/// For each point of `shape`, how many of `count` things pass a test.
static Tensor countPassing(Indices shape, const Index &count,
                           function_ref<Expr(Indices, const Index &)> passes) {
  return reduce(Combiner::Add, shape, count,
                [&](Indices i, Indices k) { return convert(passes(i, k[0]), DType::Int64); });
}

static Tensor maxCount(const Tensor &counts) {
  Tensor maximum =
      reduce(Combiner::Max, {}, counts.shape(), [&](Indices, Indices k) { return counts(k); });
  return mapUnary(maximum, [](Expr count) { return max(count, 0); });
}

static Results greedyDecoder(const Node &node) {
  const Tensor &scores = ctcScores(node);
  const Index &steps = scores.dim(0);
  const Index &batch = scores.dim(1);
  const Tensor &lengths = lengthsInput(node, 1, steps, batch);
  int64_t blankAttr = node.intAttr("blank_index");
  Index blank = blankAttr < 0 ? scores.dim(2) + blankAttr : Index(blankAttr);
  node.require(inBounds(blank, scores.dim(2)), "blank_index={0} is out of range for {1} classes",
               {blankAttr, scores.dim(2)});
  bool merges = node.boolAttr("merge_repeated");

  Tensor maxima = lowerAs(node, "ArgMax", {scores, tensorOf({}, {2}, DType::Int32)})[0].tensor();
  // TensorFlow starts from the first score, and nothing beats NaN.
  Tensor best = map(maxima.shape(), [&](Indices i) {
    Expr peak = maxima(i);
    return select(isNan(scores(joined(i, Index(0)))), 0, peak);
  });
  auto isLive = [&](const Index &t, const Index &b) { return t < Index::of(lengths(b)); };
  Tensor isKept = map({batch, steps}, [&](Indices i) {
    Expr label = best({i[1], i[0]});
    Expr repeats = boolean(merges) & (label == best.readPadded({i[1] - 1, i[0]}, -1));
    return isLive(i[1], i[0]) & (Index::of(label) != blank) & !repeats;
  });
  Tensor kept = positionsWhere(isKept);
  auto placeOf = [&](const Index &n) { return delinearize(Index::of(kept(n)), isKept.shape()); };
  Tensor columns = countPassing(kept.shape(), steps, [&](Indices n, const Index &t) {
    Shape place = placeOf(n[0]);
    return (t < place[1]) & isKept({place[0], t});
  });
  Tensor longest = maxCount(
      countPassing(batch, steps, [&](Indices b, const Index &t) { return isKept({b[0], t}); }));

  auto pair = [](const Index &which, const Index &first, const Expr &second) {
    return select(which == 0, convert(first, DType::Int64), second);
  };
  return {
      map({kept.dim(0), 2}, [&](Indices i) { return pair(i[1], placeOf(i[0])[0], columns(i[0])); }),
      map(kept.shape(), [&](Indices n) { return best({placeOf(n[0])[1], placeOf(n[0])[0]}); }),
      map(Index(2), [&](Indices i) { return pair(i[0], batch, longest({})); }),
      reduce(Combiner::Add, {batch, 1}, steps, [&](Indices i, Indices t) {
        Expr score = scores({t[0], i[0], Index::of(best({t[0], i[0]}))});
        return select(isLive(t[0], i[0]), -score, 0);
      })};
}

static Expr logOfSum(ArrayRef<Expr> logs) {
  Expr peak = logs.front();
  for (const Expr &term : logs.drop_front())
    peak = max(peak, term);
  Expr sum = Expr(0).like(peak);
  for (const Expr &term : logs)
    sum = sum + apply<math::ExpOp>(term - peak);
  return select(peak == kImpossible, peak, peak + apply<math::LogOp>(sum));
}

namespace {
/// The states that an alignment passes through: a sequence's labels, with blanks around each.
struct CtcStates {
  CtcStates(const Node &node, const Index &batch, const Index &blank);

  /// Whether an alignment can reach `state` from the one that is `hop` before it.
  Expr canEnter(const Index &b, const Index &state, int hop) const {
    Expr isLabel = state % 2 == 1;
    if (hop == 0)
      return boolean(merges) | !isLabel;
    Expr repeats = classes.readPadded({b, state}, 0) == classes.readPadded({b, state - 2}, 0);
    return hop == 1 ? boolean(true) : isLabel & !(boolean(merges) & repeats);
  }

  bool merges;
  /// How many labels each sequence was given, and how many of them count.
  Tensor given, counts;
  /// [batch, states]
  Tensor classes;
};
} // namespace

CtcStates::CtcStates(const Node &node, const Index &batch, const Index &blank)
    : merges(node.boolAttr("ctc_merge_repeated")) {
  const Tensor &places = typedInput(node, 1, Takes::Integers, /*rank=*/2);
  const Tensor &labels = typedInput(node, 2, Takes::Integers, /*rank=*/1);
  const Index &total = labels.dim(0);
  unifyShapes(node, places.shape(), {total, 2}, "the shape of its labels' indices and [labels,2]");
  auto placeAt = [&](const Index &n, int axis) {
    return Index::of(places.readPadded({n, axis}, -1));
  };
  auto labelAt = [&](const Index &n) { return Index::of(labels.readPadded(n, 0)); };
  auto follows = [&](const Index &n) { return placeAt(n, 0) == placeAt(n - 1, 0); };
  auto isValid = [&](Indices i) {
    const Index &n = i[0];
    Expr isInOrder =
        select(follows(n), placeAt(n, 1) > placeAt(n - 1, 1), placeAt(n, 0) > placeAt(n - 1, 0));
    Expr resumes = follows(n) & (labelAt(n - 1) >= blank) & (labelAt(n) < blank);
    return inBounds(placeAt(n, 0), batch) & isInOrder & (labelAt(n) >= 0) & !resumes;
  };
  requireAll(node, total, isValid, "a label is out of order or out of range, or follows a blank");

  bool collapses = node.boolAttr("preprocess_collapse_repeated");
  Tensor kept = positionsWhere(map(total, [&](Indices n) {
    Expr repeats = boolean(collapses) & follows(n[0]) & (labelAt(n[0]) == labelAt(n[0] - 1));
    return (labelAt(n[0]) < blank) & !repeats;
  }));
  auto ownerOf = [&](const Index &n) { return placeAt(Index::of(kept(n)), 0); };
  given =
      countPassing(batch, total, [&](Indices b, const Index &n) { return placeAt(n, 0) == b[0]; });
  counts = countPassing(batch, kept.dim(0),
                        [&](Indices b, const Index &n) { return ownerOf(n) == b[0]; });
  Tensor begins = countPassing(batch, kept.dim(0),
                               [&](Indices b, const Index &n) { return ownerOf(n) < b[0]; });
  classes = map({batch, 2 * asExtent(indexOnHost(maxCount(counts))) + 1}, [&](Indices i) {
    Expr isLabel = (i[1] % 2 == 1) & (i[1] / 2 < Index::of(counts(i[0])));
    Expr source = kept.readIf(isLabel, Index::of(begins(i[0])) + i[1] / 2, 0);
    return labels.readIf(isLabel, Index::of(source), blank);
  });
}

static Expr certainIf(const Expr &condition, DType dtype) {
  return select(condition, convert(0, dtype), kImpossible);
}

/// A recurrence over time, shaped like `emits`. Before the first step, all is in the first state.
static Tensor sweep(const Tensor &emits, bool isBackward,
                    function_ref<Expr(const Index &time, const Tensor &last, Indices)> element) {
  Indices shape = emits.shape().drop_front();
  Tensors first{map(shape, [&](Indices i) { return certainIf(i[1] == 0, emits.dtype()); }),
                emptyTensor(emits.shape(), emits.dtype())};
  auto advance = [&](const Index &step, ArrayRef<Tensor> now) -> Tensors {
    Index time = isBackward ? emits.dim(0) - 1 - step : step;
    Tensor row = map(shape, [&](Indices i) { return element(time, now[0], i); });
    return {row, withStep(now[1], time, row)};
  };
  return repeat(emits.dim(0), first, advance).back();
}

/// How likely it is to reach each state at each time, and emit its class.
static Tensor sweepForward(const CtcStates &states, const Tensor &emits) {
  return sweep(emits, /*isBackward=*/false, [&](const Index &t, const Tensor &before, Indices i) {
    Exprs ways;
    for (int hop : {0, 1, 2}) {
      Expr isAllowed = (i[1] >= hop) & states.canEnter(i[0], i[1], hop);
      ways.push_back(before.readIf(isAllowed, {i[0], i[1] - hop}, kImpossible));
    }
    return logOfSum(ways) + emits(joined(t, i));
  });
}

/// How likely it is to go on from there to the last label, or to the blank after it.
static Tensor sweepBackward(const CtcStates &states, const Tensor &emits, const Tensor &lengths) {
  return sweep(emits, /*isBackward=*/true, [&](const Index &t, const Tensor &after, Indices i) {
    Exprs ways;
    for (int hop : {0, 1, 2}) {
      Shape next{i[0], i[1] + hop};
      Expr way = after.readPadded(next, kImpossible) + emits.readPadded(joined(t + 1, next), 0);
      ways.push_back(select(states.canEnter(i[0], next[1], hop), way, kImpossible));
    }
    Expr isFinal = inBounds(2 * Index::of(states.counts(i[0])) - i[1], Index(2));
    return select(t + 1 < Index::of(lengths(i[0])), logOfSum(ways),
                  certainIf(isFinal, emits.dtype()));
  });
}

/// The forward-backward algorithm, in logarithms.
static Results ctcLoss(const Node &node) {
  Tensor logs = lowerAs(node, "LogSoftmax", {ctcScores(node)})[0].tensor();
  const Index &steps = logs.dim(0);
  const Index &batch = logs.dim(1);
  const Tensor &lengths = lengthsInput(node, 3, steps, batch);
  CtcStates states(node, batch, logs.dim(2) - 1);
  auto lengthOf = [&](const Index &b) { return Index::of(lengths(b)); };
  auto fits = [&](Indices b) { return Index::of(states.given(b)) <= lengthOf(b[0]); };
  requireAll(
      node, batch, [&](Indices b) { return states.given(b) > 0; }, "a sequence has no labels");
  if (!node.boolAttr("ignore_longer_outputs_than_inputs"))
    requireAll(node, batch, fits, "a sequence has more labels than steps");

  Indices shape = states.classes.shape();
  Tensor emits = map(joined(steps, shape), [&](Indices i) {
    return logs({i[0], i[1], Index::of(states.classes(i.drop_front()))});
  });
  Tensor forward = sweepForward(states, emits);
  Tensor backward = sweepBackward(states, emits, lengths);

  auto through = [&](Indices i) {
    return forward.readPadded(i, kImpossible) + backward.readPadded(i, 0);
  };
  Tensor totals = map(
      batch, [&](Indices b) { return logOfSum({through({0, b[0], 0}), through({0, b[0], 1})}); });
  Tensor shares = map(forward.shape(), [&](Indices i) {
    return select(totals(i[1]) == kImpossible, 0, apply<math::ExpOp>(through(i) - totals(i[1])));
  });
  Tensor expected = reduce(Combiner::Add, logs.shape(), shape[1], [&](Indices i, Indices k) {
    return select(Index::of(states.classes({i[1], k[0]})) == i[2], shares({i[0], i[1], k[0]}), 0);
  });
  return {map(batch, [&](Indices b) { return select(fits(b), -totals(b), 0); }),
          map(logs.shape(), [&](Indices i) {
            Expr slope = apply<math::ExpOp>(logs(i)) - expected(i);
            return select(fits(i[1]) & (i[0] < lengthOf(i[1])), slope, 0);
          })};
}

static const OpFamily ctcOps([](OpTable &ops) {
  ops.add("CTCGreedyDecoder", greedyDecoder).needsRank(0, 3).needsRank(1, 1);
  ops.add("CTCLoss", ctcLoss).needsRank(0, 3).needsRank(1, 2).needsRank(2, 1).needsRank(3, 1);
});
