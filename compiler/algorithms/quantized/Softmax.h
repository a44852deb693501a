// Softmax along the last axis of a quantized tensor. `scale` is the real size of one step.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// The probabilities from 0 to 1 span the whole range of `result`.
Tensor softmaxOfBytes(const Tensor &x, double scale, DType result);
/// The result has 15 fraction bits.
Tensor softmaxOfInt16(const Tensor &x, double scale);
/// The result has 4 fraction bits, and its highest number stands for 0.
Tensor logSoftmaxOfBytes(const Tensor &x, double scale);

} // namespace tfaot
