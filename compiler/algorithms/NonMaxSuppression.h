// Non-maximum suppression (NMS): choosing the best boxes that do not overlap much.

#pragma once

#include "compiler/lowering/Checker.h"
#include "dialects/expr/Tensor.h"

namespace tfaot {

/// A box is any two opposite corners, as y, x, y, x, along the last axis.
Expr intersectionOverUnion(const Tensor &boxes, Indices first, Indices second);

/// Greedy NMS, hard or soft.
struct NonMaxSuppression {
  struct Selection {
    /// Of every box, after soft suppression.
    Tensor scores;
    /// The int32 positions of the chosen boxes, best first. In each line the first `total` count.
    Tensor chosen;
    Tensor total;
  };

  Selection run(const Checker &checker) const;

  /// The boxes lie along the last axis, and each line of it is suppressed by itself.
  Tensor scores;
  llvm::function_ref<Expr(Indices line, const Index &, const Index &)> overlap;
  /// From 0 to INT32_MAX.
  Index maxOutputs;
  /// These have the type of the scores. A positive `sigma` makes the suppression soft.
  Expr iouThreshold, scoreThreshold, sigma;
};

/// NMS within each class, after which each image keeps its best boxes of all classes.
struct PerClassSuppression {
  /// All but the counts are [images, `maxPerImage`, ...], padded with zeros.
  struct Detections {
    Tensor boxes, scores, classes, counts;
  };

  /// `boxes` is [images, boxes, classes or 1, 4], and `scores` is [images, boxes, classes].
  Detections run(const Checker &checker, const Tensor &boxes, const Tensor &scores) const;

  Index maxPerClass, maxPerImage;
  Expr iouThreshold, scoreThreshold;
  /// Whether corners are clamped to the range from 0 to 1.
  bool clipsBoxes;
};

} // namespace tfaot
