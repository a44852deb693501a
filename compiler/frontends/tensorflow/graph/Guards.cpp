#include "compiler/frontends/tensorflow/graph/Guards.h"

#include "compiler/frontends/tensorflow/graph/Frames.h"

#include "llvm/ADT/BitVector.h"

using namespace llvm;

namespace tfaot::importer {
namespace {

class GuardFinder {
public:
  explicit GuardFinder(FlatGraph &graph)
      : graph(graph), guards(graph.size()), mayBeDead(graph.size()) {}

  Guards run(ArrayRef<NodeId> order) {
    for (NodeId id : order) {
      // These wait for their control inputs, but live even if they are dead.
      if (graph[id].role != Role::Merge && graph[id].op() != "ControlTrigger")
        for (NodeId control : graph[id].controls)
          if (reaches(control))
            addGuardsFor(control, guards[id]);
      mayBeDead[id] = !guards[id].empty() || mayYieldDead(graph[id]);
    }
    return std::move(guards);
  }

private:
  /// Whether a node's users may see it dead. A loop that runs at all has only live Enters.
  bool reaches(NodeId id) const { return mayBeDead[id] && graph[id].role != Role::Enter; }

  bool mayYieldDead(const Node &node) const {
    if (node.role == Role::Switch && !isLoopSwitch(graph, node))
      return true;
    if (node.role == Role::Exit) {
      const Node &merge = graph[graph[node.inputs[0].node].inputs[0].node];
      return any_of(merge.inputs, [&](Port input) {
        return graph[input.node].role == Role::Enter && mayBeDead[input.node];
      });
    }
    return !isLoopMerge(graph, node) &&
           any_of(node.inputs, [&](Port input) { return reaches(input.node); });
  }

  /// Whether a node has a first result that is dead exactly when the node is.
  static bool hasWitness(const Node &node) {
    if (node.role == Role::Plain)
      return node.numResults > 0 || node.op() == "Identity";
    return node.role != Role::Switch;
  }

  void addGuardsFor(NodeId control, SmallVectorImpl<Port> &found) {
    auto add = [&](Port port) {
      if (reaches(port.node) && !is_contained(found, port))
        found.push_back(port);
    };
    Node &node = graph[control];
    if (hasWitness(node)) {
      node.numResults = std::max(node.numResults, 1U);
      add({control, 0});
      return;
    }
    // An Assert, say, is dead when something that it reads is.
    for_each(node.inputs, add);
    for_each(guards[control], add);
  }

  FlatGraph &graph;
  Guards guards;
  BitVector mayBeDead;
};

} // namespace

Guards findGuards(FlatGraph &graph, ArrayRef<NodeId> order) {
  return GuardFinder(graph).run(order);
}

} // namespace tfaot::importer
