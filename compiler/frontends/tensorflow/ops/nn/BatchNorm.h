// Batch normalization, and its gradient.

#pragma once

#include "compiler/lowering/Node.h"

namespace tfaot {

/// The images that FusedBatchNorm gives outside training, whatever `is_training` says.
Tensor normalizeWithGivenMoments(const Node &node);

} // namespace tfaot
