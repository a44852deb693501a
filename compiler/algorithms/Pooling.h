// Max and average pooling, with their gradients. Images have their channels last.

#pragma once

#include "compiler/algorithms/Window.h"

namespace tfaot {

Shape pooledShape(const Window &window, Indices images);

/// Each maximum is at least `start`, and ignores NaN.
Tensor maxPool(const Window &window, const Tensor &x, const Expr &start);
/// The same, starting from the lowest value of the type, which for a float is -infinity.
Tensor maxPool(const Window &window, const Tensor &x);
/// The maximum of each `run` consecutive channels. NaN wins only as the first of its run.
Tensor maxPoolChannels(const Checker &checker, const Tensor &x, int64_t run);
Tensor sumPool(const Window &window, const Tensor &x);
/// The padding does not count towards an average.
Tensor averagePool(const Window &window, const Tensor &x);

/// For each window, the row-major number of the first tap that sees its maximum. NaN wins if it is
/// the first pixel in a window, and otherwise never.
Tensor winningTaps(const Window &window, const Tensor &images);

/// Gives each window's gradient to its winning tap.
Tensor maxPoolGradient(const Window &window, const Tensor &x, const Tensor &dy);
/// Gives it to every pixel that is within `tolerance` of the window's maximum, which `y` holds.
Tensor maxPoolGradientWithTies(const Window &window, const Tensor &x, const Tensor &y,
                               const Tensor &dy, double tolerance);
Tensor averagePoolGradient(const Window &window, Indices images, const Tensor &dy);

} // namespace tfaot
