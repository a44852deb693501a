// What convolutions and matrix products share: weights, a bias and an activation, in any mix of
// types.

#pragma once

#include "compiler/frontends/tflite/operators/Operands.h"

namespace tfaot::tflite {

/// The sums of products of two tensors of one type. Its last axis is the output channel.
using Product = llvm::function_ref<Tensor(const Tensor &x, const Tensor &weights)>;

/// In which precision the scales of the input and the weights are multiplied. TensorFlow Lite's
/// kernels differ, and it can change the last bit of a multiplier.
enum class ScaleProduct : uint8_t { Single, Double };

struct LinearLayer {
  /// Of floats, of floats and quantized weights, or of quantized numbers.
  Tensor apply(const Node &node, Product product) const;

  /// The numbers of the node's inputs. The bias may be absent.
  size_t input = 0, weights = 1, bias = 2;
  /// The axis of the weights along which they may have scales.
  int64_t channelAxis = 0;
  /// For int8 and int16. Scales for each channel always meet in double, and uint8 in single.
  ScaleProduct scaleProduct = ScaleProduct::Double;
};

/// Float32 weights, or bytes as float32 without their scale. Those stay bytes in memory.
Tensor widenWeights(const Node &node, const Tensor &weights);

/// A float `x` times the transpose of the input `weights`, which may be quantized.
Tensor timesInput(const Node &node, const Tensor &x, size_t weights);

/// `x` times the transpose of a matrix, along its last axis.
Tensor timesTransposed(const Checker &checker, const Tensor &x, const Tensor &matrix);

/// An input with an element for each of the `channels`, as a vector.
Tensor channelVector(const Node &node, const Tensor &values, const Index &channels);

} // namespace tfaot::tflite
