// No kernel computes with a complex number. Within the graph a complex tensor is two real ones, and
// only inputs, outputs, constants and Bitcast have it as TensorFlow stores it.

#pragma once

#include "compiler/lowering/Edge.h"

namespace tfaot {

bool isComplex(DType dtype);
/// The type of a complex number's parts. Any other type is itself.
DType partType(DType dtype);
/// The same, but float32 for a half.
DType computedType(DType dtype);

/// How the bytes of a tensor look to a kernel: the parts of a complex number are one more axis.
class Encoding {
public:
  explicit Encoding(DType dtype) : dtype(dtype) {}

  DType element() const { return partType(dtype); }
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
