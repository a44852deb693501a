// Non-maximum suppression: choosing the best boxes that do not overlap much.

#include "compiler/ops/families/Axes.h"
#include "compiler/ops/families/Elementwise.h"
#include "compiler/ops/families/Heap.h"
#include "compiler/ops/families/Positions.h"

using namespace mlir;
using namespace tfaot;

/// Intersection over union. A box is any two opposite corners, as y, x, y, x.
static Expr overlapOf(const Tensor &boxes, const Expr &first, const Expr &second) {
  Expr firstArea = 1, secondArea = 1, common = 1;
  for (int axis : {0, 1}) {
    auto ends = [&](const Expr &box) {
      Expr from = boxes({Index::of(box), axis});
      Expr to = boxes({Index::of(box), axis + 2});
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
class Suppression {
public:
  enum : uint8_t { Queue, Scores, Seen, Chosen, Total };

  /// Each version of the op turned an attribute into an input, or added one.
  Suppression(const Node &node, int version)
      : boxes(typedInput(node, 0, Takes::Floats, /*rank=*/2)), scores(node.input(1, /*rank=*/1)),
        count(node.unify(boxes.dim(0), scores.dim(0), "the numbers of boxes and of scores")),
        limit(node.index(2)) {
    auto setting = [&](int since, size_t input, double fallback) {
      return convert(version >= since ? node.scalar(input) : fallback, scores.dtype());
    };
    mostOverlap = setting(2, 3, node.floatAttr("iou_threshold", 0.5));
    scoreToBeat = setting(3, 4, std::numeric_limits<float>::lowest());
    sigma = setting(5, 5, 0);
    node.requireSameType(boxes, scores);
    node.unify(boxes.dim(1), 4, "the number of a box's coordinates and 4");
    node.require(count <= kMostHeapItems, "takes at most {0} boxes, and has {1}",
                 {kMostHeapItems, count});
    node.require((limit >= 0) & (limit <= INT32_MAX), "max_output_size is out of range: {0}",
                 limit);
    node.require((mostOverlap >= 0) & (mostOverlap <= 1), "iou_threshold must be from 0 to 1");
    node.require(sigma >= 0, "soft_nms_sigma must not be negative");
  }

  const Index &mostChosen() const { return limit; }

  /// Returns the buffers, in the order of the enumeration.
  SmallVector<Tensor> run() const {
    // NaN has no place in an order.
    Tensor ordered = mapUnary(scores, [](Expr x) { return select(isNan(x), lowest(x.type()), x); });
    SmallVector<Tensor> initial{emptyTensor(count, DType::Int32), ordered,
                                filled(count, 0, DType::Int32), emptyTensor(count, DType::Int32),
                                filled({}, 0, DType::Int32)};
    return serial({}, initial, [&](Indices, ArrayRef<Buffer> buffers) {
      ifThen(count > 0, [&] { choose(buffers); });
    });
  }

private:
  void choose(ArrayRef<Buffer> buffers) const {
    auto scoreOf = [&](const Expr &box) { return buffers[Scores].load(Index::of(box)); };
    auto isBetter = [&](const Expr &first, const Expr &second) {
      Expr a = scoreOf(first);
      Expr b = scoreOf(second);
      return select(a == b, first<second, a> b);
    };
    Heap queue{buffers[Queue], {}, isBetter};
    queue.fill(count);

    enum : uint8_t { Waiting, Taken };
    auto goesOn = [&](Carried sizes) {
      return (sizes[Waiting] > 0) & (sizes[Taken] < convert(limit, DType::Int32)) &
             (scoreOf(queue.at(0)) > scoreToBeat);
    };
    auto judgeBest = [&](Carried sizes) {
      Expr box = queue.at(0);
      Expr before = scoreOf(box);
      Expr after = rescore(buffers, box, sizes[Taken]);
      Expr isChosen = after == before;
      Expr leaves = isChosen | !(after > scoreToBeat);
      ifThen(isChosen, [&] { buffers[Chosen].store(Index::of(sizes[Taken]), box); });
      Expr waiting = select(leaves, sizes[Waiting] - 1, sizes[Waiting]);
      Expr next = select(leaves, queue.at(Index::of(sizes[Waiting] - 1)), box);
      queue.sink(0, next, Index::of(max(waiting, 1)));
      return Exprs{waiting, select(isChosen, sizes[Taken] + 1, sizes[Taken])};
    };
    Exprs start{convert(count, DType::Int32), convert(0, DType::Int32)};
    buffers[Total].store({}, whileLoop(start, goesOn, judgeBest)[Taken]);
  }

  /// Holds `box` against the chosen ones that it has not seen, and returns its new score.
  Expr rescore(ArrayRef<Buffer> buffers, const Expr &box, const Expr &taken) const {
    Index at = Index::of(box);
    Expr seen = buffers[Seen].load(at);
    enum : uint8_t { End, Score };
    auto hasMore = [&](Carried state) {
      return (state[End] > seen) & (state[Score] > scoreToBeat);
    };
    auto suppress = [&](Carried state) {
      Expr place = state[End] - 1;
      Expr overlap = overlapOf(boxes, box, buffers[Chosen].load(Index::of(place)));
      Expr soft = state[Score] * apply<math::ExpOp>(-0.5 / sigma * overlap * overlap);
      Expr hard = select(overlap > mostOverlap, lowest(overlap.type()), state[Score]);
      return Exprs{place, select(sigma > 0, soft, hard)};
    };
    Expr score = whileLoop({taken, buffers[Scores].load(at)}, hasMore, suppress)[Score];
    buffers[Scores].store(at, score);
    buffers[Seen].store(at, taken);
    return score;
  }

  const Tensor &boxes, &scores;
  Index count, limit;
  Expr mostOverlap, scoreToBeat, sigma;
};

} // namespace

static Results nonMaxSuppression(const Node &node, int version) {
  Suppression suppression(node, version);
  SmallVector<Tensor> found = suppression.run();
  const Tensor &total = found[Suppression::Total];
  bool isPadded = node.boolAttr("pad_to_max_output_size", false);
  Index size = isPadded ? suppression.mostChosen() : indexOnHost(total);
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

static const OpFamily boxOps([](OpTable &ops) {
  for (int version = 1; version <= 5; ++version)
    ops.add("NonMaxSuppression" + (version == 1 ? "" : "V" + std::to_string(version)),
            [=](const Node &node) { return nonMaxSuppression(node, version); })
        .needsRank(0, 2)
        .needsRank(1, 1)
        .needsRank(2, 0);
});
