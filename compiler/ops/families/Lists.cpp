// TensorArrays whose elements share a shape: one dense tensor, updated in place.

#include "compiler/ops/OpTable.h"
#include "dialects/expr/Replay.h"

using namespace mlir;
using namespace tfaot;

/// Elements that were never written read as zeros.
static void allocate(TensorList &list, Indices elementShape) {
  list.storage = filled(joined(list.size, elementShape), 0, list.dtype);
}

/// Readies the list to take elements of `value`'s type and of this shape.
static void prepareWrite(const Node &node, TensorList &list, const Tensor &value, Indices shape) {
  if (!list.storage.exists())
    allocate(list, shape);
  node.requireSameType(list.storage, value);
  Indices expected = list.storage.shape().drop_front();
  if (expected.size() != shape.size())
    node.refuse("writes an element of shape " + describe(shape) + " among ones of shape " +
                describe(expected) + "; elements that differ are not supported yet");
  for (auto [have, want] : llvm::zip_equal(shape, expected))
    node.unify(have, want, "the dimensions of a TensorArray's elements");
}

static const Tensor &storageOf(const Node &node) {
  if (!node.list(0).storage.exists())
    node.refuse("reads a TensorArray before anything gives its elements a shape");
  return node.list(0).storage;
}

static Index checkedPosition(const Node &node) {
  Index position = node.index(1);
  const Index &size = node.list(0).size;
  node.require(inBounds(position, size), "index {0} is out of range for a TensorArray of size {1}",
               {position, size});
  return position;
}

/// In a kernel: the position that `indices` holds at `at`, made safe if it is out of range.
static Index checkedPosition(const Node &node, const Tensor &indices, const Index &at) {
  Index position = Index::of(indices(at));
  const Index &size = node.list(0).size;
  node.require(inBounds(position, size), "an index is out of range for the TensorArray");
  return min(max(position, 0), size - 1);
}

static const Tensor &positionsOf(const Node &node) {
  const Tensor &indices = node.input(1, /*rank=*/1);
  node.require((indices.dim(0) == 0) | (node.list(0).size > 0), "indexes an empty TensorArray");
  return indices;
}

static Results makeArray(const Node &node) {
  if (node.boolAttr("dynamic_size", false))
    node.refuse("has dynamic_size=true, which is not supported yet");
  Index size = node.index(0);
  node.require(size >= 0, "its size is negative: {0}", size);
  std::shared_ptr<TensorList> list = node.makeList(node.typeAttr("dtype"), size);
  auto shape = dyn_cast_if_present<DenseI64ArrayAttr>(node.attr("element_shape"));
  if (shape && !llvm::is_contained(shape.asArrayRef(), -1))
    allocate(*list, Shape(shape.asArrayRef()));
  return {list, list};
}

static Results writeElement(const Node &node) {
  TensorList &list = node.list(0);
  const Tensor &value = node.input(2);
  Index position = checkedPosition(node);
  prepareWrite(node, list, value, value.shape());
  list.storage = mapInto(list.storage, value.shape(),
                         [&](Indices i) { return Placed{value(i), joined(position, i)}; });
  return node.edge(0);
}

static Results readElement(const Node &node) {
  const Tensor &storage = storageOf(node);
  Index position = checkedPosition(node);
  return map(storage.shape().drop_front(), [&](Indices i) { return storage(joined(position, i)); });
}

static Results scatter(const Node &node) {
  TensorList &list = node.list(0);
  const Tensor &indices = positionsOf(node);
  const Tensor &values = node.input(2);
  if (values.rank() == 0)
    node.refuse("cannot scatter a scalar");
  node.unify(indices.dim(0), values.dim(0), "the numbers of indices and of values");
  prepareWrite(node, list, values, values.shape().drop_front());
  list.storage = mapInto(list.storage, values.shape(), [&](Indices i) {
    return Placed{values(i), joined(checkedPosition(node, indices, i[0]), i.drop_front())};
  });
  return node.edge(0);
}

static Results gather(const Node &node) {
  const Tensor &storage = storageOf(node);
  const Tensor &indices = positionsOf(node);
  return map(joined(indices.dim(0), storage.shape().drop_front()), [&](Indices i) {
    return storage(joined(checkedPosition(node, indices, i[0]), i.drop_front()));
  });
}

static Results sizeOf(const Node &node) { return tensorOf({}, {node.list(0).size}, DType::Int32); }

void tfaot::addListOps(OpTable &ops) {
  ops.add("TensorArrayV3", makeArray);
  ops.add("TensorArrayWriteV3", writeElement);
  ops.add("TensorArrayReadV3", readElement);
  ops.add("TensorArrayScatterV3", scatter);
  ops.add("TensorArrayGatherV3", gather);
  ops.add("TensorArraySizeV3", sizeOf);
}
