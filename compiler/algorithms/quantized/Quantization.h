// Affine quantization, in which an integer q stands for scale * (q - zero point).

#pragma once

#include "compiler/algorithms/quantized/FixedPoint.h"

namespace tfaot {

/// A range of real numbers.
struct Bounds {
  float low = -INFINITY, high = INFINITY;
};

/// That of a whole tensor.
struct Quantization {
  int32_t lowest() const;
  int32_t highest() const;
  int32_t nearest(float real) const;

  /// q - zero point, as an int32.
  Expr centered(const Expr &q) const { return asInt32(q) - zeroPoint; }
  Tensor centered(const Tensor &q) const;
  /// The reverse, which saturates at the real `bounds`.
  Expr uncentered(const Expr &x, Bounds bounds = {}) const;
  /// An int32 that has its zero point already.
  Expr clamped(const Expr &q, Bounds bounds = {}) const;
  /// Of int32 or int64 `sums`, which are multiplied by a ratio for each channel, or one for all.
  Tensor requantized(const Tensor &sums, llvm::ArrayRef<double> ratios, Bounds bounds = {}) const;

  bool operator==(const Quantization &) const = default;

  DType dtype;
  float scale;
  int32_t zeroPoint;
};

/// The power of two that a scale is meant to be, if it is within 0.07% of one.
std::optional<int> powerOfTwoNear(float scale);

/// Rounds half away from zero, and saturates. NaN becomes the lowest number.
Expr quantize(const Expr &real, const Expr &scale, const Expr &zeroPoint, DType dtype);

Tensor constantVector(llvm::ArrayRef<float> values);
/// `dtype` must hold the values.
Tensor constantVector(llvm::ArrayRef<int32_t> values, DType dtype = DType::Int32);

/// One constant for each channel, or one for all.
class PerChannel {
public:
  template <typename Values>
  explicit PerChannel(const Values &values)
      : table(constantVector(
            llvm::ArrayRef(values).take_front(llvm::all_equal(values) ? 1 : values.size()))) {}

  Expr operator()(const Index &channel) const {
    return table(table.dim(0).is(1) ? Index(0) : channel);
  }

private:
  Tensor table;
};

} // namespace tfaot
