// Drawing classes by their logits, and shuffling.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/DoubleWord.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/Sort.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/common/Philox.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

/// The cumulative sums of each row's exp(logit), which is taken as 0 if the logit is not finite.
/// TensorFlow sums in float64, so these are double words: a tensor of the high ones, and one of the
/// low.
static SmallVector<Tensor> cumulativeOdds(const Tensor &logits) {
  Tensor maxima = reduce(Combiner::Max, logits.dim(0), logits.dim(1), [&](Indices i, Indices k) {
    Expr logit = logits({i[0], k[0]});
    return select(isFinite(logit), logit, -INFINITY);
  });
  Tensor odds = map(logits.shape(), [&](Indices i) {
    Expr logit = logits(i);
    return select(isFinite(logit), apply<math::ExpOp>(logit - maxima(i[0])), 0);
  });
  auto sumRow = [&](Indices row, ArrayRef<Buffer> sums) {
    // Within a run the words are carried unnormalized, so that each waits for just one addition.
    constexpr int64_t kRun = 8;
    auto addTerm = [&](const Index &k, Carried before) {
      Shape at{row[0], k};
      DoubleWord step = DoubleWord::sumOf(before[0], sums[0].load(at));
      Expr low = before[1] + step.low;
      DoubleWord sum = DoubleWord::sumOf(step.high, low);
      sums[0].store(at, sum.high);
      sums[1].store(at, sum.low);
      return Exprs{step.high, low};
    };
    Exprs zero(2, convert(0, odds.dtype()));
    forRange(0, ceilDiv(odds.dim(1), kRun), zero, [&](const Index &run, Carried before) {
      Exprs words = forRange(run * kRun, min(run * kRun + kRun, odds.dim(1)), before, addTerm);
      DoubleWord sum = DoubleWord::sumOf(words[0], words[1]);
      return Exprs{sum.high, sum.low};
    });
  };
  return serial(odds.dim(0), {odds, emptyTensor(odds.shape(), odds.dtype())}, sumRow);
}

/// TensorFlow draws a float64. For float32 its leading 40 bits stand in.
static DoubleWord drawShare(const Philox &stream, const Index &draw, DType dtype) {
  Exprs words = stream.words(draw, 2);
  if (dtype == DType::Float64)
    return DoubleWord::exactly(unitFloat(words, dtype));
  Expr high = convert(((words[0] << 12) >> 8) | (words[1] >> 28), dtype) * 0x1p-24;
  Expr low = convert((words[1] << 4) >> 16, dtype) * 0x1p-40;
  return DoubleWord::exactly(high) + DoubleWord::exactly(low);
}

static Results multinomial(const Node &node, Seeding seeding) {
  const Tensor &logits = typedInput(node, 0, Takes::Floats, /*rank=*/2);
  const Index &classes = logits.dim(1);
  node.require(classes > 0, "it needs at least one class");
  node.input(1, /*rank=*/0);
  Shape shape{logits.dim(0), sizesInput(node, 1).front()};
  Expr reserved = convert(shape[0] * ceilDiv(shape[1], 4), DType::UInt64) * 8;
  Philox stream = seeding(node, reserved * Philox::kBlocksPerResult);

  SmallVector<Tensor> sums = cumulativeOdds(logits);
  auto sumUpTo = [&](const Index &row, const Index &k) {
    return DoubleWord{sums[0]({row, k}), sums[1]({row, k})};
  };
  Tensor chosen = partitionPoints(shape, classes, [&](Indices i, const Index &k) {
    DoubleWord share = drawShare(stream, linearize(i, shape), logits.dtype());
    DoubleWord mark = share * sumUpTo(i[0], classes - 1);
    return (sumUpTo(i[0], k) - mark).high <= 0;
  });
  DType dtype = integerTypeAttr(node, "output_dtype");
  return mapUnary(chosen, [&](Expr number) { return convert(number, dtype); });
}

/// The Fisher-Yates shuffle, along the first axis.
static Results shuffleRows(const Node &node, Seeding seeding) {
  const Tensor &x = node.input(0);
  if (x.rank() == 0)
    return x;
  const Index &n = x.dim(0);
  Index swaps = max(n - 1, 0);
  Philox stream =
      seeding(node, select(x.size() == 0, 0, convert(ceilDiv(swaps, 4), DType::UInt64)));
  Tensor distances = map(swaps, [&](Indices i) {
    // The spare lanes of a vector divide too, and index algebra would drop the guard.
    return stream.words(i[0], 1).front() % max(convert(n - i[0], DType::UInt32), 1);
  });
  auto swapAll = [&](Indices, ArrayRef<Buffer> rows) {
    forRange(0, swaps, [&](const Index &k) {
      Index other = k + Index::of(distances(k));
      Expr displaced = rows[0].load(k);
      rows[0].store(k, rows[0].load(other));
      rows[0].store(other, displaced);
    });
  };
  Tensor order = serial({}, map(n, [](Indices i) { return Expr(i[0]); }), swapAll).front();
  return map(x.shape(), [&](Indices i) { return x(replaced(i, 0, Index::of(order(i[0])))); });
}

static const OpFamily samplingOps([](OpTable &ops) {
  auto add = [&](StringRef kind, Results (*lower)(const Node &, Seeding), Seeding seeding) {
    ops.add(kind, [=](const Node &node) { return lower(node, seeding); });
  };
  add("Multinomial", multinomial, seededByAttributes);
  add("StatelessMultinomial", multinomial,
      [](const Node &node, const Expr &) { return scrambledSeed(node, 2); });
  add("RandomShuffle", shuffleRows, seededByAttributes);
  add("StatelessShuffle", shuffleRows, seededByKey);
});
