// Non-maximum suppression, in all its versions.

#include "compiler/algorithms/NonMaxSuppression.h"
#include "compiler/algorithms/Broadcast.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static void requireCount(const Node &node, const Index &count) {
  node.require((count >= 0) & (count <= INT32_MAX), "max_output_size is out of range: {0}", count);
}

static void requireFraction(const Node &node, const Expr &iouThreshold) {
  node.require((iouThreshold >= 0) & (iouThreshold <= 1), "iou_threshold must be from 0 to 1");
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
    return hasOverlaps ? boxes({first, second}) : intersectionOverUnion(boxes, first, second);
  };
  NonMaxSuppression suppression{
      .scores = given,
      .overlap = overlap,
      .maxOutputs = node.index(2),
      .iouThreshold = setting(2, 3, version == 1 ? node.floatAttr("iou_threshold") : 0),
      .scoreThreshold = setting(3, 4, std::numeric_limits<float>::lowest()),
      .sigma = setting(5, 5, 0)};
  if (!hasOverlaps)
    requireFraction(node, suppression.iouThreshold);
  node.require(suppression.sigma >= 0, "soft_nms_sigma must not be negative");
  requireCount(node, suppression.maxOutputs);
  NonMaxSuppression::Selection found = suppression.run(node);
  const Tensor &total = found.total;
  bool isPadded = node.boolAttr("pad_to_max_output_size");
  Index size = isPadded ? suppression.maxOutputs : indexOnHost(total);
  auto isValid = [&](Indices i) { return i[0] < Index::of(total({})); };
  Tensor chosen = map(size, [&](Indices i) { return found.chosen.readIf(isValid(i), i, 0); });
  if (version < 5)
    return {chosen, total};
  Tensor scores = map(
      size, [&](Indices i) { return found.scores.readIf(isValid(i), Index::of(chosen(i)), 0); });
  return {chosen, scores, total};
}

static Results combinedSuppression(const Node &node) {
  const Tensor &boxes = typedInput(node, 0, Takes::Floats, /*rank=*/4);
  const Tensor &scores = node.input(1, /*rank=*/3);
  node.requireSameType(boxes, scores);
  unifyShapes(node, boxes.shape().take_front(2), scores.shape().take_front(2),
              "the first dimensions of its boxes and its scores");
  node.unify(boxes.dim(3), 4, "the number of a box's coordinates and 4");
  const Index &classes = scores.dim(2);
  node.require(broadcastsTo(boxes.dim(2), classes), "has boxes for {0} classes, and scores for {1}",
               {boxes.dim(2), classes});
  Index perClass = node.index(2), perImage = node.index(3);
  node.require(min(perClass, perImage) > 0, "its limits must be positive, and are {0} and {1}",
               {perClass, perImage});
  if (node.boolAttr("pad_per_class"))
    perImage = min(perImage, perClass * classes);
  PerClassSuppression suppression{.maxPerClass = perClass,
                                  .maxPerImage = perImage,
                                  .iouThreshold = convert(node.scalar(4), scores.dtype()),
                                  .scoreThreshold = convert(node.scalar(5), scores.dtype()),
                                  .clipsBoxes = node.boolAttr("clip_boxes")};
  requireFraction(node, suppression.iouThreshold);
  requireCount(node, perClass);
  PerClassSuppression::Detections found = suppression.run(node, boxes, scores);
  return {found.boxes, found.scores, found.classes, found.counts};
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
