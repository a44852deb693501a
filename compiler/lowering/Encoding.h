// No kernel computes with a 16-bit float or a complex number, since old OpenCL devices have
// neither. Within the graph a half is a float32 that has been rounded, and a complex tensor is two
// real ones. Only inputs, outputs, constants and Bitcast have them as TensorFlow stores them.

#pragma once

#include "compiler/lowering/Edge.h"

namespace tfaot {

/// Whether it is float16 or bfloat16.
bool isHalf(DType dtype);
bool isComplex(DType dtype);
/// float32 for a half, and the type of its parts for a complex number.
DType computedType(DType dtype);

/// The nearest number of type `half` to a float32, with ties to even.
Expr roundToHalf(const Expr &x, DType half);

/// How the bytes of a tensor look to a kernel: a half is its bits, and the parts of a complex
/// number are one more axis.
class Encoding {
public:
  explicit Encoding(DType dtype) : dtype(dtype) {}

  DType element() const { return isHalf(dtype) ? DType::UInt16 : computedType(dtype); }
  template <typename Sizes>
  Sizes shapeFor(Sizes shape) const {
    if (isComplex(dtype))
      shape.push_back(2);
    return shape;
  }
  Edge decode(const Tensor &encoded) const;

private:
  DType dtype;
};

Tensor encode(const Edge &edge);

/// `elements` have the `storageType` of `dtype`.
Edge constantEdge(mlir::ElementsAttr elements, DType dtype);

} // namespace tfaot
