// The fused ops that Grappler and the graph transforms leave. Each is lowered as the ops that it
// replaced, which the plan fuses again.

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Compose.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/nn/BatchNorm.h"

#include <numbers>

using namespace mlir;
using namespace tfaot;

static Tensor resultOf(const Node &node, StringRef kind, ArrayRef<Edge> inputs) {
  return lowerAs(node, kind, inputs).front().tensor();
}

static SmallVector<StringRef> namesAttr(const Node &node, StringRef name) {
  auto list = dyn_cast_if_present<ArrayAttr>(node.attr(name));
  if (!list || list.empty() || !llvm::all_of(list, llvm::IsaPred<StringAttr>))
    node.refuse("needs the names of ops in the attribute '" + name + "'");
  return llvm::to_vector(list.getAsValueRange<StringAttr>());
}

static Expr fusedActivation(const Node &node, StringRef name, const Expr &x) {
  using namespace std::numbers;
  constexpr double kGeluCubic = 0.044715;
  if (name == "LeakyRelu")
    return select(x < 0, x * node.floatAttr("leakyrelu_alpha", 0.2F), x);
  if (name == "GeluExact")
    return 0.5 * x * apply<math::ErfcOp>(x * (-1 / sqrt2));
  if (name == "GeluApproximate")
    return x * sigmoid(2 * sqrt2 * inv_sqrtpi * (x + kGeluCubic * x * x * x));
  if (name == "_MklSwish")
    return x * sigmoid(x);
  if (name == "_FusedHardSwish")
    return x * clamp(x + 3, 0, 6) / 6;
  node.refuse("has fused " + name + ", which is not supported");
}

static Tensor applyFused(const Node &node, StringRef name, const Tensor &x) {
  if (const OpEntry *entry = OpTable::get().find(name); entry && entry->isUnary)
    return resultOf(node, name, {x});
  return mapUnary(x, [&](Expr element) { return fusedActivation(node, name, element); });
}

/// The op `kind` on the first two inputs, and then each of `fused_ops` on as many more as it needs.
static Results withFusedOps(const Node &node, StringRef kind) {
  node.choiceAttr("filter_format", {"HWIO"});
  Tensor y = resultOf(node, kind, {typedInput(node, 0, Takes::Floats), node.input(1)});
  size_t used = 2;
  auto withMore = [&](size_t count) {
    Edges edges{y};
    while (edges.size() <= count)
      edges.emplace_back(node.input(used++));
    return edges;
  };
  for (StringRef name : namesAttr(node, "fused_ops")) {
    if (name == "FusedBatchNorm")
      y = normalizeWithGivenMoments(node.withInputs(withMore(4)));
    else if (name == "BiasAdd" || name == "Add" || name == "Mul")
      y = resultOf(node, name, withMore(1));
    else
      y = applyFused(node, name, y);
  }
  node.unify(node.inputCount(), used, "the numbers of inputs that it has and that its ops take");
  return y;
}

static Results composedFunctions(const Node &node) {
  Tensor x = typedInput(node, 0, Takes::Floats);
  for (StringRef name : namesAttr(node, "op_names"))
    x = applyFused(node, name, x);
  return x;
}

static Results batchNormWithActivation(const Node &node) {
  constexpr size_t kFirstSideInput = 5;
  SmallVector<Tensor> inputs = node.inputs(0, kFirstSideInput);
  Results results = lowerAs(node, "FusedBatchNormV3", Edges(inputs.begin(), inputs.end()));
  for (size_t number = kFirstSideInput; number < node.inputCount(); ++number)
    results[0] = resultOf(node, "AddN", {results[0], node.input(number)});
  results[0] =
      resultOf(node, node.choiceAttr("activation_mode", {"Identity", "Relu"}), {results[0]});
  return results;
}

/// The paddings and the filter are the last two inputs.
static Results padAndConvolve(const Node &node, const Tensor &images, size_t paddings) {
  Tensor padded = resultOf(node, "MirrorPad", {images, node.input(paddings)});
  return resultOf(node, "Conv2D", {padded, node.input(paddings + 1)});
}

static Results resizePadAndConvolve(const Node &node) {
  if (node.input(0).dtype() != DType::Float32)
    node.refuse(llvm::formatv("cannot resize {0}", node.input(0).dtype()));
  return padAndConvolve(node, resultOf(node, "ResizeBilinear", {node.input(0), node.input(1)}), 2);
}

static const OpFamily fusedOps([](OpTable &ops) {
  for (auto [kind, rank] : {std::pair{"MatMul", 2}, {"Conv2D", 4}, {"DepthwiseConv2dNative", 4}})
    ops.add(std::string("_Fused") + kind,
            [kind](const Node &node) { return withFusedOps(node, kind); })
        .needsRank(0, rank)
        .needsRank(1, rank)
        .needsRank(2, 1);
  ops.add("_FusedBatchNormEx", batchNormWithActivation).needsRank(0, 4);
  ops.add("_UnaryOpsComposition", composedFunctions).keepsRank();
  ops.add("FusedPadConv2D", [](const Node &node) { return padAndConvolve(node, node.input(0), 1); })
      .needsRank(0, 4);
  ops.add("FusedResizeAndPadConv2D", resizePadAndConvolve).needsRank(0, 4);
});
