// What the cost models assume about dynamic dimensions. An estimate affects speed, never whether
// the code is right. Each model errs on the side that costs it least, so their guesses differ.

#pragma once

#include "dialects/expr/Index.h"

namespace tfaot {

/// For the plan, which weighs memory traffic. An input's dynamic first dimension counts as `batch`,
/// and any other unknown as the side of a usual image.
int64_t estimateForTraffic(const Index &size, int64_t batch = 1);
/// The same for the bytes of a tensor of this shape, with the elements of `tensor`.
double estimateBytes(Indices shape, mlir::Value tensor);

/// For a CPU's microkernel. If only the batch is dynamic, it is the size of one image.
int64_t estimateForCpu(const Index &size);
/// Otherwise it is this: large, and divisible by every tile, so that no tile is ragged.
constexpr int64_t kLargeDynamicSize = 13440;
/// The side of an image, or the length of a sequence, when Winograd's algorithm is weighed.
constexpr int64_t kDynamicWinogradSide = 60;

/// For filling a GPU. It is rather too small than too large.
int64_t estimateForGpu(const Index &size);
/// With each dynamic dimension as 1.
int64_t minimumSize(const Index &size);
/// A dynamic reduction with few results, when split-K is weighed. A long one must not be slow, and
/// a run with a much shorter one does not split it.
constexpr int64_t kLongDynamicReduction = 1 << 16;

} // namespace tfaot
