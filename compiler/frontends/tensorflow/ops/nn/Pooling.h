// What pools and their gradients share.

#pragma once

#include "compiler/frontends/tensorflow/ops/common/Window.h"

namespace tfaot {

/// The window that a node slides over images of this shape, whose channels are last. The ops named
/// V2 have as their last inputs what the others have as attributes.
Window poolWindow(const Node &node, const ImageFormat &format, Indices images);
Shape pooledShape(const Window &window, Indices images);

/// For each window, the row-major number of the first tap that sees its maximum. As in TensorFlow,
/// NaN wins if it is the first pixel in a window, and otherwise never.
Tensor winningTaps(const Window &window, const Tensor &images);

} // namespace tfaot
