#include "compiler/frontends/tensorflow/libtensorflow/Operations.h"

#include "compiler/frontends/tensorflow/graph/TensorInfo.h"

using namespace llvm;

namespace tfaot::importer {

/// A bare GraphDef does not define its custom ops, so their count is a guess.
static size_t countOutputs(const Node &node) {
  const proto::AttrValue *shapes = node.attr("_output_shapes");
  return node.countOutputs().value_or(shapes ? shapes->list().shape_size() : 1);
}

std::unique_ptr<manifest::ValueT> makeValue(int type, const Shape &shape) {
  auto value = std::make_unique<manifest::ValueT>();
  value->type = type;
  value->has_rank = shape.has_value();
  value->shape = shape.value_or(std::vector<int64_t>());
  return value;
}

manifest::ValueT &revealOutput(const FlatGraph &graph, Port port, manifest::OriginalT &original) {
  auto &outputs = original.operations[port.node]->outputs;
  while (outputs.size() <= port.index) {
    auto [type, shape] = peekAtTensor(graph[port.node], outputs.size());
    outputs.push_back(makeValue(type, shape));
  }
  return *outputs[port.index];
}

static std::unique_ptr<manifest::OperationT> describeOperation(const Node &node) {
  auto operation = std::make_unique<manifest::OperationT>();
  operation->name = node.name();
  operation->kind = node.op();
  operation->device = node.def->device();
  for (const proto::AttrEntry &entry : node.def->attr()) {
    const proto::AttrValue &value = entry.value();
    if (!value.has_type() && !value.has_shape())
      continue;
    auto &attribute = operation->attributes.emplace_back(std::make_unique<manifest::AttributeT>());
    attribute->name = entry.key();
    attribute->value =
        makeValue(value.type(), value.has_shape() ? readShape(value.shape()) : std::nullopt);
  }
  return operation;
}

void describeOperations(const FlatGraph &graph, manifest::OriginalT &original) {
  for (NodeId id : graph.ids())
    original.operations.push_back(describeOperation(graph[id]));
  auto exists = [&](Port port) { return !errorToBool(graph.check(port)); };
  for (NodeId id : graph.ids()) {
    // Without outputs, this wraps to one that cannot exist.
    if (Port last{id, static_cast<unsigned>(countOutputs(graph[id]) - 1)}; exists(last))
      revealOutput(graph, last, original);
    for (StringRef spelling : graph[id].def->input()) {
      std::optional<Port> port = graph.find(spelling);
      if (!port || !exists(*port))
        continue;
      if (spelling.starts_with("^")) {
        original.operations[id]->controls.push_back(port->node);
      } else {
        original.operations[id]->inputs.emplace_back(port->node, port->index);
        revealOutput(graph, *port, original);
      }
    }
  }
  original.by_name.assign(graph.ids().begin(), graph.ids().end());
  std::ranges::stable_sort(original.by_name, {}, [&](NodeId id) { return graph[id].name(); });
}

} // namespace tfaot::importer
