#include "compiler/frontends/tensorflow/graph/Prune.h"

#include "compiler/frontends/Errors.h"
#include "compiler/frontends/tensorflow/graph/Walk.h"
#include "dialects/graph/Graph.h"

using namespace llvm;

namespace tfaot::importer {

static void markUsed(FlatGraph &graph, Port port) {
  unsigned &count = graph[port.node].numResults;
  count = std::max(count, port.index + 1);
}

/// Later steps index the inputs of control flow ops. Lowering checks those of the others.
static Error checkInputCount(const Node &node) {
  if (is_contained({Role::Plain, Role::Merge, Role::Join}, node.role))
    return Error::success();
  size_t expected = node.role == Role::Switch ? 2 : 1;
  if (node.inputs.size() == expected)
    return Error::success();
  return refuse("node {0} ({1}) has {2} inputs, but takes {3}", quote(node.name()), node.op(),
                node.inputs.size(), expected);
}

/// An error names its node instead of giving an assertion's message. A print's is needed only once
/// `choosePrinted` has seen to it.
static bool isMessage(const Node &node, size_t position) {
  if (node.is(Trait::Prints))
    return !node.attr(kPrintedTextsAttr) && position >= node.countOutputs();
  return position > 0 && node.is(Trait::Asserts);
}

static Error link(FlatGraph &graph, Node &node) {
  if (node.role == Role::Placeholder)
    return Error::success();
  if (node.op().empty())
    return refuse("node {0} has no op; export the model again", quote(node.name()));
  node.inputs.clear();
  node.controls.clear();
  for (auto [position, spelling] : enumerate(node.def->input())) {
    if (isMessage(node, position) && !spelling.starts_with("^"))
      continue;
    std::optional<Port> port = graph.find(spelling);
    if (!port)
      return refuse("node {0} reads {1}, which the graph lacks; the file may be truncated",
                    quote(node.name()), quote(spelling));
    if (Error error = graph.check(*port))
      return error;
    // TensorFlow 2 makes a function wait for its lookups, though they change nothing. That would
    // keep them when the graph is cut after them.
    if (!spelling.starts_with("^")) {
      node.inputs.push_back(graph.afterCuts(*port));
      markUsed(graph, node.inputs.back());
    } else if (!graph.isCut(port->node) && !graph[port->node].is(Trait::ReadsTable)) {
      node.controls.push_back(port->node);
    }
  }
  return checkInputCount(node);
}

Expected<std::vector<NodeId>> prune(FlatGraph &graph, ArrayRef<Port> outputs) {
  std::vector<NodeId> roots;
  for (Port output : outputs) {
    markUsed(graph, output);
    roots.push_back(output.node);
  }

  auto listNeeds = [&](NodeId id, SmallVectorImpl<NodeId> &needs) -> Error {
    Node &node = graph[id];
    if (Error error = link(graph, node))
      return error;
    for (Port input : node.inputs) {
      if (node.role == Role::Merge && graph[input.node].role == Role::NextIteration)
        roots.push_back(input.node);
      else
        needs.push_back(input.node);
    }
    append_range(needs, node.controls);
    return Error::success();
  };
  std::vector<NodeId> order;
  DepthFirstWalk walk(graph, listNeeds, [&](NodeId id) {
    order.push_back(id);
    return Error::success();
  });
  // The back edges that one walk finds are the roots of the next.
  while (!roots.empty())
    if (Error error = walk.from(std::exchange(roots, {})))
      return error;
  return order;
}

} // namespace tfaot::importer
