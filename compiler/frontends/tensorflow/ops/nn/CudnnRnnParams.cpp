// Converting between cuDNN's vector of parameters and the canonical list of matrices and biases.

#include "compiler/frontends/tensorflow/ops/nn/CudnnRnnParams.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace tfaot;

/// Each layer is a loop of its own in the host program.
constexpr int64_t kMaxLayers = 256;

int64_t CudnnLayout::directionsOf(const Node &node) {
  return node.choiceAttr("direction", {"unidirectional", "bidirectional"}) == "bidirectional" ? 2
                                                                                              : 1;
}

CudnnLayout::CudnnLayout(const Node &node, int64_t layers, const Index &units,
                         const Index &inputSize)
    : mode(node.choiceAttr("rnn_mode", {"lstm", "gru", "rnn_tanh", "rnn_relu"})),
      gates(llvm::StringSwitch<int64_t>(mode).Case("lstm", 4).Case("gru", 3).Default(1)),
      directions(directionsOf(node)), projects(node.intAttr("num_proj", 0) != 0), units(units),
      width(projects ? Index(node.intAttr("num_proj")) : units) {
  if (layers < 1 || layers > kMaxLayers)
    node.refuse(llvm::formatv("has {0} layers; supported are 1 to {1}", layers, kMaxLayers));
  if (projects && (mode != "lstm" || node.intAttr("num_proj") < 0))
    node.refuse("has a num_proj, which must be positive and is only for an LSTM");
  if (node.choiceAttr("input_mode", {"linear_input", "auto_select"}) == "auto_select")
    node.require(inputSize != units, "its input_mode selects skip_input, which is not supported");
  requireAddressable(node, {layers, max(units, width), max(inputSize, max(units, width))});

  auto take = [&](const Index &count) { return std::exchange(size, size + count); };
  for (int64_t number = 0; number < layers * directions; ++number) {
    Index depth = number < directions ? inputSize : directions * width;
    cells.push_back({depth, take(rows() * depth), take(rows() * width),
                     take(projects ? width * units : Index(0))});
  }
  for (Cell &cell : cells)
    cell.biases = take(2 * rows());
}

const Tensor &CudnnLayout::parameters(const Node &node, size_t number) const {
  const Tensor &all = typedInput(node, number, Takes::Floats, /*rank=*/1);
  node.unify(all.dim(0), size, "the numbers of parameters that it has and that it needs");
  return all;
}

static CudnnLayout layoutFromSizes(const Node &node) {
  auto sizeAt = [&](size_t number) {
    Index size = node.index(number);
    node.require(size > 0, "input " + Twine(number) + " must be positive, and is {0}", size);
    return asExtent(size);
  };
  return {node, node.integer(0), sizeAt(1), sizeAt(2)};
}

/// The canonical list has a matrix and a bias for each gate, in the order that the vector has them.
static SmallVector<Shape, 0> canonicalShapes(const Node &node, const CudnnLayout &layout,
                                             bool isV2) {
  SmallVector<Shape, 0> shapes;
  for (const CudnnLayout::Cell &cell : layout.cells) {
    shapes.append(layout.gates, {layout.units, cell.depth});
    shapes.append(layout.gates, {layout.units, layout.width});
    shapes.append(layout.projects ? 1 : 0, {layout.width, layout.units});
  }
  size_t biasCount = 2 * layout.gates * layout.cells.size();
  node.unify(node.intAttr(isV2 ? "num_params_weights" : "num_params"), shapes.size(),
             "the numbers of matrices that it has and that it needs");
  node.unify(node.intAttr(isV2 ? "num_params_biases" : "num_params"), biasCount,
             "the numbers of biases that it has and that it needs");
  shapes.append(biasCount, Shape{layout.units});
  return shapes;
}

static Results cudnnParameterCount(const Node &node) {
  return tensorOf(Index(1), {layoutFromSizes(node).size}, integerTypeAttr(node, "S"));
}

static Results fromCanonical(const Node &node, bool isV2) {
  CudnnLayout layout = layoutFromSizes(node);
  SmallVector<Shape, 0> shapes = canonicalShapes(node, layout, isV2);
  SmallVector<Tensor> parts = node.inputs(3, 3 + shapes.size());
  Tensor all = emptyTensor(layout.size, parts.front().dtype());
  Index begin = 0;
  for (auto [part, shape] : llvm::zip_equal(parts, shapes)) {
    Index count = node.unify(part.size(), product(shape), "the sizes of a parameter and its place");
    Tensor flat = reshape(part, count);
    all = mapInto(all, count, [&](Indices i) { return Placed{flat(i), {begin + i[0]}}; });
    begin += count;
  }
  return all;
}

static Results toCanonical(const Node &node, bool isV2) {
  CudnnLayout layout = layoutFromSizes(node);
  const Tensor &all = layout.parameters(node, 3);
  Results parts;
  Index begin = 0;
  for (const Shape &shape : canonicalShapes(node, layout, isV2)) {
    parts.emplace_back(reshape(sliced(all, 0, begin, product(shape)), shape));
    begin += product(shape);
  }
  return parts;
}

static const OpFamily cudnnRnnParamOps([](OpTable &ops) {
  ops.add("CudnnRNNParamsSize", cudnnParameterCount);
  for (bool isV2 : {false, true}) {
    std::string version = isV2 ? "V2" : "";
    ops.add("CudnnRNNCanonicalToParams" + version, fromCanonical, isV2);
    ops.add("CudnnRNNParamsToCanonical" + version, toCanonical, isV2).needsRank(3, 1);
  }
});
