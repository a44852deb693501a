// The ops that TensorFlow 1's `quantize_nodes` writes pass a range along with each tensor of codes.

#pragma once

#include "compiler/lowering/OpTable.h"

namespace tfaot {

/// The real numbers that the lowest and the highest code of a type stand for. Both are float32 on
/// the host, so that the float64 steps which decide TensorFlow's rounding need no device.
struct CodeRange {
  /// Of input `codes`, which must be uint8 or int32.
  static CodeRange of(const Node &node, size_t codes, size_t minimum, size_t maximum);
  static CodeRange of(const Node &node, size_t codes, size_t minimum) {
    return of(node, codes, minimum, minimum + 1);
  }
  /// Of the int32 products of two kinds of codes.
  static CodeRange ofProducts(const CodeRange &a, const CodeRange &b);

  /// These two are for the host. The code is an int64, and may lie beyond the type.
  Expr codeOf(const Expr &real) const;
  Expr realOf(const Expr &code) const;
  Expr clampedCodeOf(const Expr &real) const;

  /// The int32 code in this range for one of `other`, in float32 steps. It may be in a formula.
  std::function<Expr(Expr)> recodingFrom(const CodeRange &other) const;

  /// An op's three results.
  Results with(const Tensor &codes) const;

  DType dtype;
  Expr minimum, maximum;
};

/// Refuses anything but uint8.
const Tensor &byteInput(const Node &node, size_t number);

} // namespace tfaot
