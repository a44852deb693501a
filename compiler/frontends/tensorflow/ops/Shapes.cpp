// Ops that report a tensor's shape, or give its elements another.

#include "compiler/frontends/tensorflow/ops/Shapes.h"

#include "compiler/frontends/tensorflow/ops/Axes.h"
#include "compiler/frontends/tensorflow/ops/Operands.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// The type that the node reports `sizes` in. TensorFlow fails too if one does not fit.
static DType sizeType(const Node &node, Indices sizes) {
  DType dtype = integerTypeAttr(node, "out_type", DType::Int32);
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

/// What -1 stands for, beside the `given` sizes.
static Index inferredSize(Indices old, Indices given) {
  Index count = product(old);
  Index divisor = product(given);
  bool cancels = !divisor.constant() && !count.constant() && (count % divisor).is(0);
  if (cancels || (divisor > 0).isTrue())
    return count / divisor;
  // If a given size is 0, TensorFlow leaves the zeros out of both shapes.
  auto productFrom = [](Indices sizes, const Index &least) {
    return product(llvm::map_to_vector<4>(sizes, [&](auto &size) { return max(size, least); }));
  };
  return productFrom(old, 1 - oneIfPositive(divisor)) / productFrom(given, 1);
}

Shape tfaot::completedShape(const Node &node, Indices old, Indices asked) {
  Shape given;
  Index wildcards = 0;
  for (const Index &size : asked) {
    node.require(size >= -1, "cannot make a dimension of size {0}", size);
    wildcards += oneIfNegative(size);
    given.push_back(asExtent(max(size, 0) + oneIfNegative(size)));
  }
  node.require(wildcards <= 1, "only one size may be -1, and {0} are", wildcards);
  requireAddressable(node, given);
  Index inferred = asExtent(inferredSize(old, given));
  Shape shape = llvm::map_to_vector<4>(asked, [&](const Index &size) {
    return asExtent(max(size, 0) + oneIfNegative(size) * inferred);
  });
  node.unify(product(old), product(shape), "the numbers of elements before and after");
  return shape;
}

static Results reshapeAsAsked(const Node &node) {
  const Tensor &x = node.input(0);
  return reshape(x, completedShape(node, x.shape(), node.indices(1)));
}

static Results squeeze(const Node &node) {
  const Tensor &x = node.input(0);
  auto axes = llvm::map_to_vector(node.intsAttr("squeeze_dims"),
                                  [&](int64_t axis) { return node.axis(axis, x.rank()); });
  if (axes.empty() && !constantsOf(x.shape()))
    node.refuse("names no axes, so the rank of its result depends on the open dimensions of " +
                describe(x.shape()) + "; give the model's inputs fixed shapes with --input");
  Shape shape;
  for (auto [axis, size] : llvm::enumerate(x.shape())) {
    if (llvm::is_contained(axes, static_cast<int64_t>(axis)))
      node.require(size == 1, "cannot squeeze axis " + Twine(axis) + ", whose size is {0}", size);
    else if (!axes.empty() || !size.is(1))
      shape.push_back(size);
  }
  return reshape(x, shape);
}

static Results expandDims(const Node &node) {
  const Tensor &x = node.input(0);
  return reshape(x, inserted(x.shape(), node.axis(node.integer(1), x.rank() + 1), 1));
}

static const OpFamily shapeOps([](OpTable &ops) {
  ops.add("Shape", shapesOfInputs);
  ops.add("ShapeN", shapesOfInputs);
  ops.add("VariableShape", shapesOfInputs);
  ops.add("Size", sizeOfInput);
  ops.add("Rank", rankOfInput);
  ops.add("Reshape", reshapeAsAsked);
  ops.add("Squeeze", squeeze);
  ops.add("ExpandDims", expandDims);
});
