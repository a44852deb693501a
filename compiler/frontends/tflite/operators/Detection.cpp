// Non-maximum suppression, and the custom op that ends a single-shot detector.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/NonMaxSuppression.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/TopK.h"
#include "compiler/frontends/tflite/operators/Delegate.h"
#include "compiler/frontends/tflite/operators/Options.h"

using namespace mlir;

namespace tfaot::tflite {

using Detections = PerClassSuppression::Detections;

/// [1, boxes, 1, 4]. An anchor is y, x, height and width, and a code moves and stretches it.
static Tensor decodeBoxes(const Node &node) {
  const Tensor &stored = node.input(0, /*rank=*/3);
  node.unify(stored.dim(0), 1, "the size of its batch and 1");
  node.require(stored.dim(2) >= 4, "a box needs 4 numbers, and has {0}", stored.dim(2));
  unifyShapes(node, node.input(2, /*rank=*/2).shape(), {stored.dim(1), 4},
              "the dimensions of its anchors and of its boxes");
  Tensor codes = realInput(node, 0);
  Tensor anchors = realInput(node, 2);
  auto scales =
      llvm::map_to_vector(ArrayRef<StringRef>{"y_scale", "x_scale", "h_scale", "w_scale"},
                          [&](StringRef name) { return static_cast<float>(node.floatAttr(name)); });
  Tensor divisors = constantVector(scales);
  Tensor corners = map({stored.dim(1), 2, 2}, [&](Indices i) {
    auto code = [&](const Index &k) { return codes({0, i[0], k}) / divisors(k); };
    Expr size = anchors({i[0], i[2] + 2});
    Expr half = 0.5 * apply<math::ExpOp>(code(i[2] + 2)) * size;
    return code(i[2]) * size + anchors({i[0], i[2]}) + select(i[1] == 0, -half, half);
  });
  return reshape(corners, {1, stored.dim(1), 1, 4});
}

/// [1, boxes, classes], without the background, which may come first.
static Tensor classScores(const Node &node, const Index &boxes) {
  const Tensor &stored = node.input(1, /*rank=*/3);
  unifyShapes(node, stored.shape().drop_back(), {1, boxes},
              "the dimensions of its scores and boxes");
  Index classes = positiveOption(node, "num_classes");
  Index extra = stored.dim(2) - classes;
  node.require((extra >= 0) & (extra <= 1), "has {0} scores for {1} classes",
               {stored.dim(2), classes});
  return sliced(realInput(node, 1), 2, extra, classes);
}

/// This op keeps a score that equals its threshold, and TensorFlow's suppression does not.
static Expr justBelowThreshold(const Node &node) {
  auto threshold = static_cast<float>(node.floatAttr("nms_score_threshold"));
  float below = std::nextafter(threshold, -INFINITY);
  return convert(std::isnormal(below) ? below : -std::numeric_limits<float>::min(), DType::Float32);
}

/// Each box is suppressed once, by its best score, and then reports its `perBox` best classes.
static Detections suppressByBestClass(const Node &node, const PerClassSuppression &limits,
                                      const Tensor &boxes, const Tensor &scores,
                                      const Index &perBox) {
  Index ranks = min(perBox, scores.dim(2));
  Tensor best = reduce(prim::Combiner::Max, scores.shape().drop_back(), scores.dim(2),
                       [&](Indices i, Indices k) { return scores(joined(i, k)); });
  auto overlap = [&](Indices, const Index &first, const Index &second) {
    return intersectionOverUnion(boxes, {0, first, 0}, {0, second, 0});
  };
  NonMaxSuppression::Selection found = NonMaxSuppression{.scores = best,
                                                         .overlap = overlap,
                                                         .maxOutputs = limits.maxPerImage,
                                                         .iouThreshold = limits.iouThreshold,
                                                         .scoreThreshold = limits.scoreThreshold,
                                                         .sigma = convert(0, DType::Float32)}
                                           .run(node);
  auto isFound = [&](const Index &slot) { return slot < Index::of(found.total(Index(0))); };
  auto boxIn = [&](const Index &slot) {
    return Index::of(found.chosen.readIf(isFound(slot), {0, slot}, 0));
  };
  Tensor kept = map({limits.maxPerImage, scores.dim(2)}, [&](Indices i) {
    return scores.readIf(isFound(i[0]), {0, boxIn(i[0]), i[1]}, 0);
  });
  Tensor classes = topKPositions(kept, ranks);
  auto isValid = [&](Indices i) { return isFound(i[0]) & (i[1] < ranks); };
  auto classAt = [&](Indices i) { return classes.readIf(isValid(i), i, 0); };
  auto report = [&](Indices inner, function_ref<Expr(Indices)> element) {
    return reshape(map(joined({limits.maxPerImage, perBox}, inner), element),
                   joined({1, limits.maxPerImage * perBox}, inner));
  };
  return {
      report(Index(4),
             [&](Indices i) { return boxes.readIf(isValid(i), {0, boxIn(i[0]), 0, i[2]}, 0); }),
      report({},
             [&](Indices i) { return kept.readIf(isValid(i), {i[0], Index::of(classAt(i))}, 0); }),
      report({}, [&](Indices i) { return convert(classAt(i), DType::Float32); }), found.total};
}

static Results detectionPostProcess(const Node &custom) {
  Node node = withMapOptions(custom, {.integers = {"max_detections", "max_classes_per_detection",
                                                   "detections_per_class", "num_classes"},
                                      .floats = {"nms_score_threshold", "nms_iou_threshold",
                                                 "y_scale", "x_scale", "h_scale", "w_scale"},
                                      .bools = {"use_regular_nms"}});
  Tensor boxes = decodeBoxes(node);
  Tensor scores = classScores(node, boxes.dim(1));
  double iouThreshold = node.floatAttr("nms_iou_threshold");
  if (std::isnan(iouThreshold) || iouThreshold <= 0 || iouThreshold > 1)
    node.refuse("nms_iou_threshold must be more than 0, and at most 1");
  Index count = positiveOption(node, "max_detections");
  Index perBox = positiveOption(node, "max_classes_per_detection");
  PerClassSuppression suppression{.maxPerImage = count,
                                  .iouThreshold = convert(iouThreshold, DType::Float32),
                                  .scoreThreshold = justBelowThreshold(node),
                                  .clipsBoxes = false};
  Detections found;
  if (node.boolAttr("use_regular_nms")) {
    suppression.maxPerClass = min(positiveOption(node, "detections_per_class", 100), count);
    found = suppression.run(node, boxes, scores);
  } else {
    found = suppressByBestClass(node, suppression, boxes, scores, perBox);
  }
  auto padded = [&](const Tensor &x) {
    return map(replaced(x.shape(), 1, count * perBox),
               [&](Indices i) { return x.readPadded(i, 0); });
  };
  return {padded(found.boxes), padded(found.classes), padded(found.scores),
          mapUnary(found.counts, [](const Expr &total) { return convert(total, DType::Float32); })};
}

static SmallVector<NamedAttribute> paddedOutputs(const Node &) {
  return {boolAttribute("pad_to_max_output_size", true)};
}

static const OpFamily detectionOperators([](OpTable &ops) {
  using enum OnQuantized;
  addEquivalent(ops, "tfl.NON_MAX_SUPPRESSION_V4", "NonMaxSuppressionV4", Refuses, paddedOutputs);
  addEquivalent(ops, "tfl.NON_MAX_SUPPRESSION_V5", "NonMaxSuppressionV5", Refuses, paddedOutputs);
  ops.add("tfl.TFLite_Detection_PostProcess", detectionPostProcess);
});

} // namespace tfaot::tflite
