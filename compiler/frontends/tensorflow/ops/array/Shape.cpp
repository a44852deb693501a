// Ops that report a tensor's shape.

#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// The type that the node reports `sizes` in. TensorFlow fails too if one does not fit.
static DType sizeType(const Node &node, Indices sizes) {
  DType dtype = integerTypeAttr(node, "out_type");
  if (dtype == DType::Int32)
    for (const Index &size : sizes)
      node.require(size <= INT32_MAX, "a size of {0} is too large for int32", size);
  return dtype;
}

static Results shapesOfInputs(const Node &node) {
  Results shapes;
  for (size_t number = 0; number < node.inputCount(); ++number) {
    const Tensor &x = node.input(number);
    shapes.emplace_back(tensorOf({x.rank()}, Exprs(x.shape()), sizeType(node, x.shape())));
  }
  return shapes;
}

static Results sizeOfInput(const Node &node) {
  Index size = node.input(0).size();
  return tensorOf({}, {size}, sizeType(node, size));
}

static Results rankOfInput(const Node &node) {
  return tensorOf({}, {node.input(0).rank()}, DType::Int32);
}

static const OpFamily shapeOps([](OpTable &ops) {
  ops.add("Shape", shapesOfInputs).movesData();
  ops.add("ShapeN", shapesOfInputs).movesData();
  ops.add("VariableShape", shapesOfInputs).movesData();
  ops.add("Size", sizeOfInput).movesData();
  ops.add("Rank", rankOfInput).movesData();
});
