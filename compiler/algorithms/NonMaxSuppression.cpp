#include "compiler/algorithms/NonMaxSuppression.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Broadcast.h"
#include "compiler/algorithms/Heap.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/Sort.h"
#include "dialects/expr/Control.h"

using namespace mlir;
using namespace tfaot;

Expr tfaot::intersectionOverUnion(const Tensor &boxes, Indices first, Indices second) {
  Expr firstArea = 1, secondArea = 1, common = 1;
  for (int axis : {0, 1}) {
    auto ends = [&](Indices box) {
      Expr from = boxes(joined(box, Index(axis)));
      Expr to = boxes(joined(box, Index(axis + 2)));
      return std::pair(orderedMin(from, to), orderedMax(from, to));
    };
    auto [firstLow, firstHigh] = ends(first);
    auto [secondLow, secondHigh] = ends(second);
    firstArea = firstArea * (firstHigh - firstLow);
    secondArea = secondArea * (secondHigh - secondLow);
    common =
        common * orderedMax(orderedMin(firstHigh, secondHigh) - orderedMax(firstLow, secondLow), 0);
  }
  return select((firstArea <= 0) | (secondArea <= 0), 0,
                common / (firstArea + secondArea - common));
}

namespace {

/// Takes the best box from a queue, and compares it with those chosen since it was last seen. It is
/// dropped, or chosen, or, if the suppression is soft and has changed its score, queued again.
struct SuppressionLoop : NonMaxSuppression {
  enum : uint8_t { Queue, Scores, Seen, Chosen, Total };

  void choose(Indices line, ArrayRef<Buffer> buffers) const {
    const Index &count = scores.dim(-1);
    auto scoreOf = [&](const Expr &box) {
      return buffers[Scores].load(joined(line, Index::of(box)));
    };
    auto isBetter = [&](const Expr &first, const Expr &second) {
      Expr a = scoreOf(first);
      Expr b = scoreOf(second);
      return select(a == b, (first < second), (a > b));
    };
    Heap queue{buffers[Queue], line, isBetter};
    // A box that scores too low is overwritten by the next.
    Expr candidates =
        forRange(0, count, convert(0, DType::Int32), [&](const Index &box, Carried size) {
          queue.put(Index::of(size[0]), box);
          return Exprs{select(scoreOf(box) > scoreThreshold, size[0] + 1, size[0])};
        })[0];
    queue.order(Index::of(candidates));

    enum : uint8_t { Waiting, Taken };
    auto goesOn = [&](Carried sizes) {
      return (sizes[Waiting] > 0) & (sizes[Taken] < convert(maxOutputs, DType::Int32)) &
             (scoreOf(queue.at(0)) > scoreThreshold);
    };
    auto judgeBest = [&](Carried sizes) {
      Expr box = queue.at(0);
      Expr before = scoreOf(box);
      Expr after = rescore(line, buffers, box, sizes[Taken]);
      Expr isChosen = after == before;
      Expr leaves = isChosen | !(after > scoreThreshold);
      ifThen(isChosen, [&] { buffers[Chosen].store(joined(line, Index::of(sizes[Taken])), box); });
      Expr waiting = select(leaves, sizes[Waiting] - 1, sizes[Waiting]);
      Expr next = select(leaves, queue.at(Index::of(sizes[Waiting] - 1)), box);
      queue.sink(0, next, Index::of(max(waiting, 1)));
      return Exprs{waiting, select(isChosen, sizes[Taken] + 1, sizes[Taken])};
    };
    Exprs start{candidates, convert(0, DType::Int32)};
    buffers[Total].store(line, whileLoop(start, goesOn, judgeBest)[Taken]);
  }

  /// Compares `box` with the chosen ones that it has not seen, and returns its new score.
  Expr rescore(Indices line, ArrayRef<Buffer> buffers, const Expr &box, const Expr &taken) const {
    Shape at = joined(line, Index::of(box));
    Expr seen = buffers[Seen].load(at);
    enum : uint8_t { End, Score };
    auto hasMore = [&](Carried state) {
      return (state[End] > seen) & (state[Score] > scoreThreshold);
    };
    auto suppress = [&](Carried state) {
      Expr place = state[End] - 1;
      Expr other = buffers[Chosen].load(joined(line, Index::of(place)));
      Expr iou = overlap(line, at.back(), Index::of(other));
      Expr soft = state[Score] * apply<math::ExpOp>(-0.5 / sigma * iou * iou);
      Expr hard = select(iou > iouThreshold, lowest(iou.type()), state[Score]);
      return Exprs{place, select(sigma > 0, soft, hard)};
    };
    Expr score = whileLoop({taken, buffers[Scores].load(at)}, hasMore, suppress)[Score];
    buffers[Scores].store(at, score);
    buffers[Seen].store(at, taken);
    return score;
  }
};

} // namespace

NonMaxSuppression::Selection NonMaxSuppression::run(const Checker &checker) const {
  const Index &count = scores.dim(-1);
  checker.require(count <= kMaxHeapItems, "takes at most {0} boxes, and has {1}",
                  {kMaxHeapItems, count});
  Indices shape = scores.shape();
  // NaN has no place in an order.
  Tensor ordered = mapUnary(scores, [](Expr x) { return select(isNan(x), lowest(x.type()), x); });
  SmallVector<Tensor> initial{emptyTensor(shape, DType::Int32), ordered,
                              filled(shape, 0, DType::Int32), emptyTensor(shape, DType::Int32),
                              filled(shape.drop_back(), 0, DType::Int32)};
  SuppressionLoop loop{*this};
  SmallVector<Tensor> found =
      serial(shape.drop_back(), initial, [&](Indices line, ArrayRef<Buffer> buffers) {
        ifThen(count > 0, [&] { loop.choose(line, buffers); });
      });
  return {found[SuppressionLoop::Scores], found[SuppressionLoop::Chosen],
          found[SuppressionLoop::Total]};
}

PerClassSuppression::Detections
PerClassSuppression::run(const Checker &checker, const Tensor &boxes, const Tensor &scores) const {
  const Index &images = scores.dim(0), &classes = scores.dim(2);
  auto boxAt = [&](const Index &image, const Index &kind, const Index &box) {
    return Shape{image, box, broadcastIndex(boxes.dim(2), classes, kind)};
  };
  auto overlap = [&](Indices line, const Index &first, const Index &second) {
    return intersectionOverUnion(boxes, boxAt(line[0], line[1], first),
                                 boxAt(line[0], line[1], second));
  };
  NonMaxSuppression suppression{.scores = transposed(scores, {0, 2, 1}),
                                .overlap = overlap,
                                .maxOutputs = maxPerClass,
                                .iouThreshold = iouThreshold,
                                .scoreThreshold = scoreThreshold,
                                .sigma = convert(0, scores.dtype())};
  auto [rescored, chosen, totals] = suppression.run(checker);

  Shape slots{classes, asExtent(min(maxPerClass, scores.dim(1)))};
  checker.require(product(slots) <= kMaxHeapItems, "has too many boxes and classes");
  Tensor candidates = map(joined(images, slots), [&](Indices i) {
    Expr isTaken = i[2] < Index::of(totals(i.drop_back()));
    Index box = Index::of(chosen.readIf(isTaken, i, 0));
    return scores.readIf(isTaken, {i[0], box, i[1]}, -std::numeric_limits<double>::infinity());
  });
  candidates = reshape(candidates, {images, product(slots)});
  Index size = asExtent(maxPerImage);
  Tensor best = firstInOrder(images, asExtent(min(size, product(slots))), product(slots),
                             [&](Indices image, const Index &first, const Index &second) {
                               Expr score = candidates(joined(image, first));
                               return score > candidates(joined(image, second));
                             });
  Tensor sums = reduce(prim::Combiner::Add, images, classes,
                       [&](Indices i, Indices k) { return totals(joined(i, k)); });
  Tensor valid = mapUnary(sums, [&](Expr sum) { return min(sum, convert(size, DType::Int32)); });

  auto isValid = [&](Indices i) { return i[1] < Index::of(valid(i[0])); };
  auto slotAt = [&](Indices i) { return Index::of(best.readIf(isValid(i), i.take_front(2), 0)); };
  auto cornerAt = [&](Indices i) {
    Shape slot = delinearize(slotAt(i), slots);
    Index box = Index::of(chosen.readIf(isValid(i), joined(i[0], slot), 0));
    Expr corner = boxes.readIf(isValid(i), joined(boxAt(i[0], slot[0], box), i[2]), 0);
    return clipsBoxes ? clamp(corner, 0, 1) : corner;
  };
  auto scoreAt = [&](Indices i) { return candidates.readIf(isValid(i), {i[0], slotAt(i)}, 0); };
  auto classAt = [&](Indices i) { return convert(slotAt(i) / slots[1], DType::Float32); };
  return {map({images, size, 4}, cornerAt), map({images, size}, scoreAt),
          map({images, size}, classAt), valid};
}
