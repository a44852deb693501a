// TensorFlow 1's TensorArray: a resource that holds a list. Its flow only orders nodes, so the
// handle stands for that too. Both versions of each op differ in the type of the handle alone.

#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/common/ListAccess.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static const TensorList &arrayOf(const Node &node) {
  if (!node.contents(0).list())
    node.refuse("input 0 must be a TensorArray");
  return *node.contents(0).list();
}

static std::optional<Shape> shapeAttr(const Node &node, StringRef name) {
  auto shape = dyn_cast_if_present<DenseI64ArrayAttr>(node.attr(name));
  return shape ? std::optional(Shape(shape.asArrayRef())) : std::nullopt;
}

static TensorList readableArray(const Node &node, std::optional<Shape> shape) {
  return readable(node, arrayOf(node), node.storedTypeAttr("dtype"), std::move(shape));
}

/// Returns the flow, which is the last input.
static Results updateArray(const Node &node, TensorList list) {
  node.assign(0, std::move(list));
  return node.edge(node.inputCount() - 1);
}

static Results makeArray(const Node &node) {
  TensorList list =
      makeList(node, node.index(0), node.storedTypeAttr("dtype"), shapeAttr(node, "element_shape"));
  list.grows = node.boolAttr("dynamic_size");
  list.isUniform = node.boolAttr("identical_element_shapes");
  Handle handle = node.makeResource(list);
  return {handle, handle};
}

static Results writeArray(const Node &node) {
  return updateArray(node, setElement(node, arrayOf(node), node.index(1), node.input(2)));
}

static Results readArray(const Node &node) {
  return getElement(node, readableArray(node, std::nullopt), node.index(1));
}

static Results scatterArray(const Node &node) {
  const Tensor &positions = typedInput(node, 1, Takes::Integers, /*rank=*/1);
  return updateArray(node, scatterElements(node, arrayOf(node), positions, node.input(2)));
}

static Results gatherArray(const Node &node) {
  return gatherElements(node, readableArray(node, shapeAttr(node, "element_shape")),
                        typedInput(node, 1, Takes::Integers, /*rank=*/1));
}

static Results concatArray(const Node &node) {
  std::optional<Shape> shape = shapeAttr(node, "element_shape_except0");
  if (shape)
    shape->insert(shape->begin(), 0);
  return concatElements(node, readableArray(node, shape));
}

static Results splitArray(const Node &node) {
  const Tensor &lengths = typedInput(node, 2, Takes::Integers, /*rank=*/1);
  return updateArray(node, splitIntoElements(node, arrayOf(node), node.input(1), lengths));
}

static Results sizeOfArray(const Node &node) {
  return tensorOf({}, {arrayOf(node).size}, DType::Int32);
}

static const OpFamily tensorArrayOps([](OpTable &ops) {
  auto add = [&](StringRef kind, Lowering lower) { ops.add(kind, std::move(lower)).movesData(); };
  for (std::string version : {"V2", "V3"}) {
    add("TensorArray" + version, makeArray);
    add("TensorArrayWrite" + version, writeArray);
    add("TensorArrayRead" + version, readArray);
    add("TensorArrayScatter" + version, scatterArray);
    add("TensorArrayGather" + version, gatherArray);
    add("TensorArrayConcat" + version, concatArray);
    add("TensorArraySplit" + version, splitArray);
    add("TensorArraySize" + version, sizeOfArray);
    add("TensorArrayClose" + version, [](const Node &) -> Results { return Edge(); });
  }
});
