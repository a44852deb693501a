// Functions of one quantized number, by lookup table.

#pragma once

#include "compiler/algorithms/quantized/Quantization.h"

namespace tfaot {

/// Replaces each byte of `x` by what `function` gives for it, while compiling.
Tensor lookUp(const Tensor &x, DType result, llvm::function_ref<int32_t(int32_t)> function);
/// The same for a formula, which takes an int32. Constant folding fills the table.
Tensor lookUpFormula(const Tensor &x, llvm::function_ref<Expr(Expr)> formula);

/// A real function of an int16, interpolated between 513 samples.
class InterpolatedTable {
public:
  /// The samples are computed as `Real`, which is float or double. The result's zero point is 0.
  template <typename Real>
  static InterpolatedTable sample(llvm::function_ref<Real(Real)> function, Real inputScale,
                                  int32_t inputZeroPoint, Real outputScale);

  /// Both are int32.
  Expr operator()(const Expr &x) const;

  Tensor samples;
};

/// Applies a real function to a tensor of 8 or 16 bits.
Tensor applyByTable(const Tensor &x, const Quantization &from, const Quantization &to,
                    llvm::function_ref<float(float)> function);

/// From an int16 with that scale to one with 15 fraction bits.
Tensor sigmoidOfInt16(const Tensor &x, float scale);
Tensor tanhOfInt16(const Tensor &x, float scale);

} // namespace tfaot
