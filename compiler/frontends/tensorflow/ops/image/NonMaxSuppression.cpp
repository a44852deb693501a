// Non-maximum suppression: choosing the best boxes that do not overlap much.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Broadcast.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Heap.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/Sort.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// Intersection over union. A box is any two opposite corners, as y, x, y, x, along the last axis.
static Expr overlapOf(const Tensor &boxes, Indices first, Indices second) {
  Expr firstArea = 1, secondArea = 1, common = 1;
  for (int axis : {0, 1}) {
    auto ends = [&](Indices box) {
      Expr from = boxes(joined(box, Index(axis)));
      Expr to = boxes(joined(box, Index(axis + 2)));
      return std::pair(min(from, to), max(from, to));
    };
    auto [firstLow, firstHigh] = ends(first);
    auto [secondLow, secondHigh] = ends(second);
    firstArea = firstArea * (firstHigh - firstLow);
    secondArea = secondArea * (secondHigh - secondLow);
    common = common * max(min(firstHigh, secondHigh) - max(firstLow, secondLow), 0);
  }
  return select((firstArea <= 0) | (secondArea <= 0), 0,
                common / (firstArea + secondArea - common));
}

namespace {

/// Takes the best box from a queue, and holds it against those chosen since it was last seen. It is
/// dropped, or chosen, or, if the suppression is soft and has changed its score, queued again.
struct Suppression {
  enum : uint8_t { Queue, Scores, Seen, Chosen, Total };

  /// Returns the buffers, in the order of the enumeration.
  SmallVector<Tensor> run(const Node &node) const {
    const Index &count = scores.dim(-1);
    node.require(count <= kMaxHeapItems, "takes at most {0} boxes, and has {1}",
                 {kMaxHeapItems, count});
    node.require((limit >= 0) & (limit <= INT32_MAX), "max_output_size is out of range: {0}",
                 limit);
    Indices shape = scores.shape();
    // NaN has no place in an order.
    Tensor ordered = mapUnary(scores, [](Expr x) { return select(isNan(x), lowest(x.type()), x); });
    SmallVector<Tensor> initial{emptyTensor(shape, DType::Int32), ordered,
                                filled(shape, 0, DType::Int32), emptyTensor(shape, DType::Int32),
                                filled(shape.drop_back(), 0, DType::Int32)};
    return serial(shape.drop_back(), initial, [&](Indices line, ArrayRef<Buffer> buffers) {
      ifThen(count > 0, [&] { choose(line, buffers); });
    });
  }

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
    queue.fill(count);

    enum : uint8_t { Waiting, Taken };
    auto goesOn = [&](Carried sizes) {
      return (sizes[Waiting] > 0) & (sizes[Taken] < convert(limit, DType::Int32)) &
             (scoreOf(queue.at(0)) > scoreToBeat);
    };
    auto judgeBest = [&](Carried sizes) {
      Expr box = queue.at(0);
      Expr before = scoreOf(box);
      Expr after = rescore(line, buffers, box, sizes[Taken]);
      Expr isChosen = after == before;
      Expr leaves = isChosen | !(after > scoreToBeat);
      ifThen(isChosen, [&] { buffers[Chosen].store(joined(line, Index::of(sizes[Taken])), box); });
      Expr waiting = select(leaves, sizes[Waiting] - 1, sizes[Waiting]);
      Expr next = select(leaves, queue.at(Index::of(sizes[Waiting] - 1)), box);
      queue.sink(0, next, Index::of(max(waiting, 1)));
      return Exprs{waiting, select(isChosen, sizes[Taken] + 1, sizes[Taken])};
    };
    Exprs start{convert(count, DType::Int32), convert(0, DType::Int32)};
    buffers[Total].store(line, whileLoop(start, goesOn, judgeBest)[Taken]);
  }

  /// Holds `box` against the chosen ones that it has not seen, and returns its new score.
  Expr rescore(Indices line, ArrayRef<Buffer> buffers, const Expr &box, const Expr &taken) const {
    Shape at = joined(line, Index::of(box));
    Expr seen = buffers[Seen].load(at);
    enum : uint8_t { End, Score };
    auto hasMore = [&](Carried state) {
      return (state[End] > seen) & (state[Score] > scoreToBeat);
    };
    auto suppress = [&](Carried state) {
      Expr place = state[End] - 1;
      Expr other = buffers[Chosen].load(joined(line, Index::of(place)));
      Expr overlap = overlapIn(line, at.back(), Index::of(other));
      Expr soft = state[Score] * apply<math::ExpOp>(-0.5 / sigma * overlap * overlap);
      Expr hard = select(overlap > mostOverlap, lowest(overlap.type()), state[Score]);
      return Exprs{place, select(sigma > 0, soft, hard)};
    };
    Expr score = whileLoop({taken, buffers[Scores].load(at)}, hasMore, suppress)[Score];
    buffers[Scores].store(at, score);
    buffers[Seen].store(at, taken);
    return score;
  }

  /// The boxes lie along the last axis, and each line of it is suppressed by itself.
  Tensor scores;
  function_ref<Expr(Indices line, const Index &, const Index &)> overlapIn;
  Index limit;
  Expr mostOverlap, scoreToBeat, sigma;
};

} // namespace

static void requireFraction(const Node &node, const Expr &mostOverlap) {
  node.require((mostOverlap >= 0) & (mostOverlap <= 1), "iou_threshold must be from 0 to 1");
}

/// Each version of the op turned an attribute into an input, or added one. In place of boxes, the
/// third may be given all their overlaps.
static Results nonMaxSuppression(const Node &node, int version, bool hasOverlaps) {
  const Tensor &boxes = typedInput(node, 0, Takes::Floats, /*rank=*/2);
  const Tensor &given = node.input(1, /*rank=*/1);
  node.requireSameType(boxes, given);
  Index count = node.unify(boxes.dim(0), given.dim(0), "the numbers of boxes and of scores");
  node.unify(boxes.dim(1), hasOverlaps ? count : Index(4),
             hasOverlaps ? "the dimensions of its overlaps"
                         : "the number of a box's coordinates and 4");
  auto setting = [&](int since, size_t input, double fallback) {
    return convert(version >= since ? node.scalar(input) : fallback, given.dtype());
  };
  auto overlap = [&](Indices, const Index &first, const Index &second) {
    return hasOverlaps ? boxes({first, second}) : overlapOf(boxes, first, second);
  };
  Suppression suppression{.scores = given,
                          .overlapIn = overlap,
                          .limit = node.index(2),
                          .mostOverlap = setting(2, 3, node.floatAttr("iou_threshold", 0.5)),
                          .scoreToBeat = setting(3, 4, std::numeric_limits<float>::lowest()),
                          .sigma = setting(5, 5, 0)};
  if (!hasOverlaps)
    requireFraction(node, suppression.mostOverlap);
  node.require(suppression.sigma >= 0, "soft_nms_sigma must not be negative");
  SmallVector<Tensor> found = suppression.run(node);
  const Tensor &total = found[Suppression::Total];
  bool isPadded = node.boolAttr("pad_to_max_output_size", false);
  Index size = isPadded ? suppression.limit : indexOnHost(total);
  auto isValid = [&](Indices i) { return i[0] < Index::of(total({})); };
  Tensor chosen =
      map(size, [&](Indices i) { return found[Suppression::Chosen].readIf(isValid(i), i, 0); });
  if (version < 5)
    return {chosen, total};
  Tensor scores = map(size, [&](Indices i) {
    return found[Suppression::Scores].readIf(isValid(i), Index::of(chosen(i)), 0);
  });
  return {chosen, scores, total};
}

/// Suppresses within each class, and then takes each image's best boxes of all classes.
static Results combinedSuppression(const Node &node) {
  const Tensor &boxes = typedInput(node, 0, Takes::Floats, /*rank=*/4);
  const Tensor &scores = node.input(1, /*rank=*/3);
  node.requireSameType(boxes, scores);
  unifyShapes(node, boxes.shape().take_front(2), scores.shape().take_front(2),
              "the first dimensions of its boxes and its scores");
  node.unify(boxes.dim(3), 4, "the number of a box's coordinates and 4");
  const Index &images = scores.dim(0), &classes = scores.dim(2);
  node.require(broadcastsTo(boxes.dim(2), classes), "has boxes for {0} classes, and scores for {1}",
               {boxes.dim(2), classes});
  Index perClass = node.index(2), perImage = node.index(3);
  node.require(min(perClass, perImage) > 0, "its limits must be positive, and are {0} and {1}",
               {perClass, perImage});
  auto boxAt = [&](const Index &image, const Index &kind, const Index &box) {
    return Shape{image, box, broadcastIndex(boxes.dim(2), classes, kind)};
  };
  auto overlap = [&](Indices line, const Index &first, const Index &second) {
    return overlapOf(boxes, boxAt(line[0], line[1], first), boxAt(line[0], line[1], second));
  };
  Suppression suppression{.scores = transposed(scores, {0, 2, 1}),
                          .overlapIn = overlap,
                          .limit = perClass,
                          .mostOverlap = convert(node.scalar(4), scores.dtype()),
                          .scoreToBeat = convert(node.scalar(5), scores.dtype()),
                          .sigma = convert(0, scores.dtype())};
  requireFraction(node, suppression.mostOverlap);
  SmallVector<Tensor> found = suppression.run(node);
  const Tensor &chosen = found[Suppression::Chosen], &totals = found[Suppression::Total];

  Shape slots{classes, asExtent(min(perClass, scores.dim(1)))};
  node.require(product(slots) <= kMaxHeapItems, "has too many boxes and classes");
  Tensor candidates = map(joined(images, slots), [&](Indices i) {
    Expr isTaken = i[2] < Index::of(totals(i.drop_back()));
    Index box = Index::of(chosen.readIf(isTaken, i, 0));
    return scores.readIf(isTaken, {i[0], box, i[1]}, -std::numeric_limits<double>::infinity());
  });
  candidates = reshape(candidates, {images, product(slots)});
  Index size = asExtent(node.boolAttr("pad_per_class", false) ? min(perImage, perClass * classes)
                                                              : perImage);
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
    return node.boolAttr("clip_boxes", true) ? clamp(corner, 0, 1) : corner;
  };
  auto scoreAt = [&](Indices i) { return candidates.readIf(isValid(i), {i[0], slotAt(i)}, 0); };
  auto classAt = [&](Indices i) { return convert(slotAt(i) / slots[1], DType::Float32); };
  return {map({images, size, 4}, cornerAt), map({images, size}, scoreAt),
          map({images, size}, classAt), valid};
}

static const OpFamily nonMaxSuppressionOps([](OpTable &ops) {
  auto add = [&](const std::string &suffix, int version, bool hasOverlaps) {
    ops.add("NonMaxSuppression" + suffix,
            [=](const Node &node) { return nonMaxSuppression(node, version, hasOverlaps); })
        .needsRank(0, 2)
        .needsRank(1, 1)
        .needsRank(2, 0);
  };
  for (int version = 1; version <= 5; ++version)
    add(version == 1 ? "" : "V" + std::to_string(version), version, false);
  add("WithOverlaps", 3, true);
  ops.add("CombinedNonMaxSuppression", combinedSuppression).needsRank(0, 4).needsRank(1, 3);
});
