#include "compiler/frontends/tensorflow/boundary/Decoders.h"

#include "compiler/frontends/tensorflow/proto/Tensors.h"
#include "compiler/frontends/tensorflow/schema/Normalization.h"

using namespace llvm;

namespace tfaot::importer {
namespace {

/// Far more than any preprocessing has. It also ends a walk around a cycle.
constexpr int kMaxDecoderDistance = 64;

/// Walks up from a cut. The nodes there were pruned, so they are read as the file has them.
class DecoderTracer {
public:
  DecoderTracer(const FlatGraph &graph, mlir::MLIRContext &context)
      : graph(graph), context(context) {}

  /// What the node makes of a decoded pixel, if it only scales and moves pixels.
  std::optional<Normalization> trace(const Node *node, int distance = 0) const {
    if (!node || distance == kMaxDecoderDistance)
      return std::nullopt;
    if (node->is(Trait::DecodesImage))
      return decoded(*node);
    if (std::optional<int> position = pixelOperand(*node))
      return trace(operand(*node, *position), distance + 1);
    for (int position : {1, 0})
      if (std::optional<PerChannel> constant = constantOf(operand(*node, position))) {
        std::optional<Normalization> before = trace(operand(*node, 1 - position), distance + 1);
        return before ? before->then(node->op(), *constant, position) : std::nullopt;
      }
    return std::nullopt;
  }

private:
  static std::optional<Normalization> decoded(const Node &decoder) {
    const proto::AttrValue *dtype = decoder.attr("dtype");
    double white = !dtype || dtype->type() == proto::DT_UINT8 ? 255
                   : dtype->type() == proto::DT_FLOAT         ? 1
                                                              : 65535;
    return Normalization().then("Mul", {white / 255}, 1);
  }

  /// Besides the ops that keep pixels, it passes the loop of TensorFlow 1's `map_fn`.
  std::optional<int> pixelOperand(const Node &node) const {
    if (node.is(Trait::KeepsPixels) || node.role == Role::Exit || node.role == Role::NextIteration)
      return 0;
    if (node.op() == "Pack" && !operand(node, 1))
      return 0;
    // A stride of -1 could swap red and blue.
    if (node.op() == "StridedSlice" && all_of(constantOf(operand(node, 3)).value_or(PerChannel{-1}),
                                              [](double stride) { return stride > 0; }))
      return 0;
    if (node.is(Trait::PassesThroughArray))
      return 2;
    const Node *next = node.role == Role::Merge ? operand(node, 1) : nullptr;
    return next && next->role == Role::NextIteration ? std::optional(1) : std::nullopt;
  }

  const Node *operand(const Node &node, int position) const {
    if (position >= node.def->input_size() || node.def->input(position).starts_with('^'))
      return nullptr;
    std::optional<Port> port = graph.find(node.def->input(position));
    return port ? &graph[graph.afterCuts(*port).node] : nullptr;
  }

  std::optional<PerChannel> constantOf(const Node *node) const {
    if (node && node->op() == "Cast")
      node = operand(*node, 0);
    const proto::AttrValue *value = node && node->op() == "Const" ? node->attr("value") : nullptr;
    if (!value)
      return std::nullopt;
    return readChannels(
        expectedToOptional(TensorDecoder(context).decode(value->tensor())).value_or(nullptr));
  }

  const FlatGraph &graph;
  mlir::MLIRContext &context;
};

} // namespace

void traceDecoder(const FlatGraph &graph, NodeId placeholder, graph::InputOp input) {
  std::optional<Port> cut = graph.find(input.getName());
  if (!cut || graph.afterCuts(*cut).node != placeholder)
    return;
  if (graph[cut->node].op() == "DecodeWav" && cut->index == 1)
    input.setIsSampleRate(true);
  std::optional<Normalization> pixels =
      DecoderTracer(graph, *input.getContext()).trace(&graph[cut->node]);
  if (!pixels)
    return;
  PerChannel means, deviations;
  for (size_t channel = 0; channel < pixels->channels(); ++channel) {
    means.push_back(pixels->mean(channel));
    deviations.push_back(pixels->deviation(channel));
  }
  input.setPixelMean(means);
  input.setPixelDeviation(deviations);
}

} // namespace tfaot::importer
