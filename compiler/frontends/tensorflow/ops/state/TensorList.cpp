// TensorFlow 2's TensorList, and its Optional, which here is a list of one element or none.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/common/ListAccess.h"
#include "compiler/lowering/LoopCarriedValue.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// A scalar stands for an unknown rank.
static std::optional<Shape> elementShapeInput(const Node &node, size_t number) {
  if (node.input(number).rank() == 0)
    return std::nullopt;
  return node.indices(number);
}

static TensorList newList(const Node &node, const Index &size, size_t shapeInput) {
  return makeList(node, size, node.storedTypeAttr("element_dtype"),
                  elementShapeInput(node, shapeInput));
}

static TensorList readableList(const Node &node, size_t shapeInput) {
  return readable(node, listInput(node), node.storedTypeAttr("element_dtype"),
                  elementShapeInput(node, shapeInput));
}

/// Applies `write` to a list that grows as needed.
static Edge whileGrowing(TensorList list, function_ref<TensorList(TensorList)> write) {
  list.grows = true;
  list = write(list);
  list.grows = false;
  return list;
}

static Results emptyList(const Node &node) {
  TensorList list = newList(node, 0, /*shapeInput=*/0);
  list.maxElements = node.index(1).constant().value_or(-1);
  return Edge(list);
}

static Results reserveList(const Node &node) {
  return Edge(newList(node, node.index(1), /*shapeInput=*/0));
}

static Results listFromTensor(const Node &node) {
  const Tensor &values = inputOfRankAtLeast(node, 0, 1);
  return Edge(scatterElements(node, newList(node, values.dim(0), /*shapeInput=*/1), {}, values));
}

static Results getItem(const Node &node) {
  return getElement(node, readableList(node, /*shapeInput=*/2), node.index(1));
}

static Results setItem(const Node &node) {
  auto write = [&](const TensorList &list) {
    return setElement(node, list, node.index(1), node.input(2));
  };
  if (node.boolAttr("resize_if_index_out_of_bounds"))
    return whileGrowing(listInput(node), write);
  return Edge(write(listInput(node)));
}

/// Whether a loop appends the same tensor in every iteration, as far as is known yet.
static bool repeats(const Node &node, const TensorList &list, const Tensor &value) {
  if (list.repeated.exists())
    return list.repeated.value() == value.value();
  auto isAsDeclared = [](int64_t declared, const Index &size) {
    return declared < 0 || size.is(declared);
  };
  Operation *loop = builder().getBlock()->getParentOp();
  return list.mayRepeat && list.size.is(0) && isa<scf::WhileOp>(loop) &&
         !isDefinedWithin(loop, value) && node.declaredType("element_dtype") == value.dtype() &&
         (!list.declared || std::ranges::equal(*list.declared, value.shape(), isAsDeclared));
}

static Results pushBack(const Node &node) {
  const TensorList &list = listInputAsItIs(node);
  if (list.maxElements >= 0)
    node.require(list.size < list.maxElements, "its list is full, with {0} elements", list.size);
  if (repeats(node, list, node.input(1)))
    return Edge(TensorList{.size = list.size + 1,
                           .declared = list.declared,
                           .maxElements = list.maxElements,
                           .repeated = node.input(1)});
  return whileGrowing(listInput(node), [&](const TensorList &grown) {
    return setElement(node, grown, list.size, node.input(1));
  });
}

static Results popBack(const Node &node) {
  TensorList list = listInputAsItIs(node);
  node.require(list.size > 0, "its list is empty");
  Index last = asExtent(list.size - 1);
  if (list.repeated.exists() && list.repeated.dtype() == node.declaredType("element_dtype")) {
    list.size = last;
    return {list, list.repeated};
  }
  list = readableList(node, /*shapeInput=*/1);
  Tensor element = getElement(node, list, last);
  auto clear = [&](const Tensor &x, int64_t fill) {
    return mapInto(x, x.shape().drop_front(),
                   [&](Indices i) { return Placed{fill, joined(last, i)}; });
  };
  list.size = last;
  list.storage = clear(list.storage, 0);
  if (list.isRagged())
    list.dims = clear(list.dims, TensorList::kUnwritten);
  return {list, element};
}

static Results stackList(const Node &node) {
  TensorList list = readableList(node, /*shapeInput=*/1);
  Tensor stacked = gatherElements(node, list, {});
  int64_t count = node.intAttr("num_elements");
  if (count < 0)
    return stacked;
  node.unify(list.size, count, "the size of its list and num_elements");
  return reshape(stacked, replaced(stacked.shape(), 0, count));
}

static Results gatherList(const Node &node) {
  return gatherElements(node, readableList(node, /*shapeInput=*/2),
                        typedInput(node, 1, Takes::Integers, /*rank=*/1));
}

static Edge scatterInto(const Node &node, const TensorList &list, size_t values, size_t positions) {
  return whileGrowing(list, [&](const TensorList &grown) {
    return scatterElements(node, grown, typedInput(node, positions, Takes::Integers, /*rank=*/1),
                           node.input(values));
  });
}

/// A `size` of -1 is as large as the indices need.
static Results scatterList(const Node &node, const Index &size) {
  node.require(size >= -1, "num_elements is {0}", size);
  TensorList list = newList(node, max(size, 0), /*shapeInput=*/2);
  const Tensor &positions = typedInput(node, 1, Takes::Integers, /*rank=*/1);
  if (!size.is(-1))
    node.require((size < 0) | (rowsNeeded(node, positions) <= size),
                 "an index is out of range for a list of size {0}", size);
  return scatterInto(node, list, /*values=*/0, /*positions=*/1);
}

static Results concatList(const Node &node, bool hasShapeInput) {
  std::optional<Shape> shape;
  if (hasShapeInput)
    shape = elementShapeInput(node, 1);
  else if (auto given = dyn_cast_if_present<DenseI64ArrayAttr>(node.attr("element_shape")))
    shape.emplace(given.asArrayRef());
  if (shape && !shape->empty() && shape->front().is(-1) && listInput(node).size.is(0))
    shape->front() = 0;
  return concatElements(
      node, readable(node, listInput(node), node.storedTypeAttr("element_dtype"), shape));
}

static Results splitIntoList(const Node &node) {
  const Tensor &lengths = typedInput(node, 2, Takes::Integers, /*rank=*/1);
  TensorList list = newList(node, lengths.dim(0), /*shapeInput=*/1);
  return Edge(splitIntoElements(node, list, node.input(0), lengths));
}

static Results resizeList(const Node &node) {
  Index size = node.index(1);
  node.require(size >= 0, "the size is negative: {0}", size);
  requireAddressable(node, size);
  return Edge(resized(listInput(node), size));
}

static Results lengthOfList(const Node &node) {
  return tensorOf({}, {listInput(node).size}, DType::Int32);
}

static Results elementShapeOfList(const Node &node) {
  DType dtype = integerTypeAttr(node, "shape_type");
  const auto &declared = listInput(node).declared;
  if (!declared)
    return tensorOf({}, {-1}, dtype);
  return tensorOf(Index(declared->size()), Exprs(declared->begin(), declared->end()), dtype);
}

static Results optionalOf(const Node &node) {
  if (node.inputCount() != 1)
    node.refuse("holds several tensors, which is not supported");
  return Edge(setElement(node, {1}, 0, node.input(0)));
}

static Results valueOfOptional(const Node &node) {
  const TensorList &list = listInput(node);
  node.require(list.hasStorage() ? list.size > 0 : boolean(false), "its optional has no value");
  return getElement(node, list, 0);
}

static const OpFamily tensorListOps([](OpTable &ops) {
  auto add = [&](StringRef kind, Lowering lower) { ops.add(kind, std::move(lower)).movesData(); };
  add("EmptyTensorList", emptyList);
  add("TensorListReserve", reserveList);
  add("TensorListFromTensor", listFromTensor);
  add("TensorListGetItem", getItem);
  add("TensorListSetItem", setItem);
  add("TensorListPushBack", pushBack);
  add("TensorListPopBack", popBack);
  add("TensorListStack", stackList);
  add("TensorListGather", gatherList);
  add("TensorListScatter", [](const Node &node) { return scatterList(node, -1); });
  add("TensorListScatterV2", [](const Node &node) { return scatterList(node, node.index(3)); });
  add("TensorListScatterIntoExistingList", [](const Node &node) -> Results {
    return scatterInto(node, listInput(node), /*values=*/1, /*positions=*/2);
  });
  add("TensorListConcat",
      [](const Node &node) { return concatList(node, /*hasShapeInput=*/false); });
  add("TensorListConcatV2",
      [](const Node &node) { return concatList(node, /*hasShapeInput=*/true); });
  add("TensorListSplit", splitIntoList);
  add("TensorListResize", resizeList);
  add("TensorListLength", lengthOfList);
  add("TensorListElementShape", elementShapeOfList);
  add("OptionalFromValue", optionalOf);
  add("OptionalNone", [](const Node &) -> Results { return Edge(TensorList{0}); });
  add("OptionalGetValue", valueOfOptional);
  add("OptionalHasValue", [](const Node &node) -> Results {
    return tensorOf({}, {listInput(node).size > 0}, DType::Bool);
  });
});
