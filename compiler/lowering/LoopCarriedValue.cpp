#include "compiler/lowering/LoopCarriedValue.h"

#include "compiler/lowering/HostValues.h"

using namespace mlir;
using namespace tfaot;

/// The tensors that an edge is made of.
static SmallVector<Tensor, 2> tensorsOf(const Edge &edge) {
  SmallVector<Tensor, 2> tensors{edge.tensor(), edge.imaginary()};
  if (edge.list())
    tensors = {edge.list()->storage, edge.list()->imaginary, edge.list()->dims};
  llvm::erase_if(tensors, [](const Tensor &tensor) { return !tensor.exists(); });
  return tensors;
}

static Edge withParts(const Edge &edge, ArrayRef<Tensor> tensors, Indices listSize) {
  if (edge.imaginary().exists())
    return edge.withParts(tensors[0], reshape(tensors[1], tensors[0].shape()));
  if (!edge.list())
    return edge.tensor().exists() ? edge.withTensor(tensors[0]) : edge;
  TensorList list = *edge.list();
  list.size = listSize.front();
  if (list.hasStorage())
    list.storage = tensors.front();
  if (list.imaginary.exists())
    list.imaginary = reshape(tensors[1], list.storage.shape());
  if (list.isRagged())
    list.dims = tensors.back();
  return list;
}

static Shape listSizeOf(const Edge &edge) {
  return edge.list() ? Shape{edge.list()->size} : Shape();
}

/// A list's tensors are updated in place, so they stay on the device.
static bool mayBeScalars(const Edge &edge) {
  return edge.tensor().exists() && !isFloat(edge.tensor().dtype()) && isKnownOnHost(edge.tensor());
}

static Value takeFirst(ValueRange &values) {
  return std::exchange(values, values.drop_front()).front();
}

bool tfaot::isAvailableOutside(Operation *op, const Index &index) {
  return !index.anyLeaf(
      [&](Value leaf) { return op->isAncestor(leaf.getParentBlock()->getParentOp()); });
}

bool tfaot::isDefinedWithin(Operation *op, const Tensor &tensor) {
  return tensor.exists() && op->isAncestor(tensor.value().getParentBlock()->getParentOp());
}

bool tfaot::areOfOneKind(const Edge &a, const Edge &b) {
  if (!a.hasSameHandle(b) || !a.list() != !b.list() || a.tensor().exists() != b.tensor().exists() ||
      a.imaginary().exists() != b.imaginary().exists())
    return false;
  return llvm::all_of(llvm::zip(tensorsOf(a), tensorsOf(b)), [](const auto &pair) {
    const auto &[x, y] = pair;
    return x.dtype() == y.dtype() && x.rank() == y.rank();
  });
}

bool LoopCarriedValue::Numbers::join(Indices others) {
  llvm::SmallBitVector before = varies;
  for (auto [number, value, other] : llvm::enumerate(values, others))
    if (!value.is(other))
      varies.set(number);
  return varies != before;
}

void LoopCarriedValue::Numbers::markVaryingWithin(Operation *op) {
  for (auto [number, value] : llvm::enumerate(values))
    if (!isAvailableOutside(op, value))
      varies.set(number);
}

void LoopCarriedValue::Numbers::pack(Indices others, SmallVectorImpl<Value> &packed) const {
  for (unsigned number : varies.set_bits())
    packed.push_back(others[number].value());
}

Shape LoopCarriedValue::Numbers::unpack(ValueRange &packed) const {
  Shape sizes = values;
  for (unsigned number : varies.set_bits())
    sizes[number] = Index::opaque(create<prim::ExtentOp>(takeFirst(packed)));
  return sizes;
}

Shape LoopCarriedValue::Numbers::withZeros() const {
  Shape sizes = values;
  for (unsigned number : varies.set_bits())
    sizes[number] = 0;
  return sizes;
}

static Shape elementsAsIndices(const Tensor &tensor) {
  return llvm::map_to_vector<4>(hostElements(tensor), [](const Expr &x) { return Index::of(x); });
}

LoopCarriedValue::LoopCarriedValue(const Edge &first) : model(first), listSize(listSizeOf(first)) {
  for (const Tensor &tensor : tensorsOf(first))
    parts.push_back({tensor.dtype(), Numbers(tensor.shape())});
  if (mayBeScalars(first))
    parts.front().elements.emplace(elementsAsIndices(first.tensor()));
}

bool LoopCarriedValue::join(const Edge &other) {
  bool changed = listSize.join(listSizeOf(other));
  for (auto [part, tensor] : llvm::zip_equal(parts, tensorsOf(other))) {
    changed |= part.shape.join(tensor.shape());
    if (!part.elements)
      continue;
    if (part.shape.varies.none() && mayBeScalars(other)) {
      changed |= part.elements->join(elementsAsIndices(tensor));
    } else {
      part.elements.reset();
      changed = true;
    }
  }
  return changed;
}

void LoopCarriedValue::markVaryingWithin(Operation *op) {
  listSize.markVaryingWithin(op);
  for (Part &part : parts) {
    part.shape.markVaryingWithin(op);
    if (part.elements)
      part.elements->markVaryingWithin(op);
  }
}

void LoopCarriedValue::markElementsVarying() {
  for (Part &part : parts)
    if (part.elements)
      part.elements->varies.set();
}

static Value flattened(const Tensor &tensor) {
  Type flat = RankedTensorType::get({ShapedType::kDynamic}, getElementTypeOrSelf(tensor.value()));
  return create<prim::ReshapeOp>(flat, tensor.value(), tensor.size().value());
}

void LoopCarriedValue::pack(const Edge &edge, SmallVectorImpl<Value> &values) const {
  listSize.pack(listSizeOf(edge), values);
  for (auto [part, tensor] : llvm::zip_equal(parts, tensorsOf(edge))) {
    part.shape.pack(tensor.shape(), values);
    if (!part.elements) {
      values.push_back(flattened(tensor));
      continue;
    }
    Exprs elements = hostElements(tensor);
    for (unsigned number : part.elements->varies.set_bits())
      values.push_back(elements[number].value());
  }
}

void LoopCarriedValue::packUndefined(SmallVectorImpl<Value> &values) const {
  listSize.pack(listSize.withZeros(), values);
  for (const Part &part : parts) {
    Shape shape = part.shape.withZeros();
    part.shape.pack(shape, values);
    if (part.elements)
      values.append(part.elements->varies.count(), convert(0, part.dtype).value());
    else
      values.push_back(flattened(emptyTensor(shape, part.dtype)));
  }
}

Edge LoopCarriedValue::unpack(ValueRange &values) const {
  Shape size = listSize.unpack(values);
  SmallVector<Tensor, 2> tensors;
  for (const Part &part : parts) {
    Shape shape = part.shape.unpack(values);
    if (!part.elements) {
      Value flat = takeFirst(values);
      RankedTensorType type = tensorType(shape, getElementTypeOrSelf(flat));
      tensors.emplace_back(create<prim::ReshapeOp>(type, flat, valuesOf(shape)), part.dtype);
      continue;
    }
    Exprs elements;
    for (auto [number, known] : llvm::enumerate(part.elements->values))
      elements.push_back(part.elements->varies[number]
                             ? Expr(takeFirst(values), isUnsigned(part.dtype))
                             : Expr(known));
    tensors.push_back(tensorOf(shape, elements, part.dtype));
  }
  return withParts(model, tensors, size);
}
