// The numbers that steer a contraction's schedule, chosen from its sizes and the target's row.

#pragma once

#include "targets/cpu/Microkernel.h"

#include <optional>

namespace tfaot {

/// A size that is dynamic has no value.
struct ContractionSizes {
  Index rows;
  /// The last axis of the rows, if they have several and a tile might follow it alone.
  std::optional<Index> line;
  std::optional<int64_t> columns;
  /// The last reduced axis, and the product of the others: a convolution's input channels, and the
  /// points of its window.
  std::optional<int64_t> depth, taps;
  int64_t elementBytes;
  bool isPacked;
};

/// A longer sum is compensated between its steps.
constexpr int64_t kMaxTermsPerStep = 1024;

struct ContractionTiling {
  Microkernel microkernel;
  /// A step multiplies this much of the reduction, so that its weights stay in the cache.
  int64_t depthPerStep, tapsPerStep;
  /// A task is this many microkernels, one below the other, which share each step's weights.
  int64_t tilesPerTask;
  /// Neighbouring tasks share their rows rather than their columns.
  bool keepsRows;
  /// No tile crosses from one line to the next, so its rows lie at equal distances.
  bool followsLines;
  /// The result is too large for the cache, and a tile touches it in short pieces.
  bool streamsResult;
};

ContractionTiling chooseTiling(const ContractionSizes &sizes, const CpuTarget &target);

} // namespace tfaot
