#include "compiler/lowering/Encoding.h"

#include "dialects/expr/Replay.h"
#include "dialects/support/Elements.h"

#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace tfaot;

bool tfaot::isComplex(DType dtype) {
  return dtype == DType::Complex64 || dtype == DType::Complex128;
}

DType tfaot::partType(DType dtype) {
  if (!isComplex(dtype))
    return dtype;
  return dtype == DType::Complex64 ? DType::Float32 : DType::Float64;
}

DType tfaot::computedType(DType dtype) { return isHalf(dtype) ? DType::Float32 : partType(dtype); }

Edge Encoding::decode(const Tensor &encoded) const {
  if (!isComplex(dtype))
    return encoded;
  auto part = [&](const Index &which) {
    return map(encoded.shape().drop_back(), [&](Indices i) { return encoded(joined(i, which)); });
  };
  return TensorValue{part(0), part(1)};
}

Tensor tfaot::encode(const Edge &edge) {
  const Tensor &x = edge.tensor();
  if (!edge.imaginary().exists())
    return x;
  return map(joined(x.shape(), Index(2)), [&](Indices i) {
    return select(i.back() == 0, x(i.drop_back()), edge.imaginary()(i.drop_back()));
  });
}

Edge tfaot::constantEdge(ElementsAttr elements, DType dtype) {
  if (!isComplex(dtype))
    return constantTensor(elements, dtype);
  Encoding encoding(dtype);
  SmallVector<int64_t> dims(elements.getShapedType().getShape());
  bool isSplat = isa<SplatElementsAttr>(elements);
  auto type = RankedTensorType::get(encoding.shapeFor(isSplat ? SmallVector<int64_t>() : dims),
                                    storageType(encoding.element(), elements.getContext()));
  if (auto blob = dyn_cast<DenseResourceElementsAttr>(elements))
    elements = DenseResourceElementsAttr::get(type, blob.getRawHandle());
  else
    elements = DenseElementsAttr::getFromRawBuffer(type, storedBytes(elements));

  Edge edge = encoding.decode(constantTensor(elements, encoding.element()));
  if (!isSplat || dims.empty())
    return edge;
  auto repeated = [&](const Tensor &part) {
    return map(Shape(ArrayRef(dims)), [&](Indices) { return part({}); });
  };
  return TensorValue{repeated(edge.tensor()), repeated(edge.imaginary())};
}
