#include "compiler/frontends/tensorflow/graph/Aliases.h"

#include "compiler/frontends/tensorflow/graph/Frames.h"

#include "llvm/ADT/BitVector.h"

using namespace llvm;

namespace tfaot::importer {
namespace {

/// An output that shares the memory of a reference variable.
struct Alias {
  NodeId variable;
  /// Whether it is a tensor, and no longer a reference.
  bool isRead;
};

class AliasFinder {
public:
  explicit AliasFinder(FlatGraph &graph) : graph(graph) {}

  void run(ArrayRef<NodeId> order) {
    for (NodeId id : order) {
      noteAlias(id);
      noteWrites(id);
    }
    if (writeCount == 0)
      return;
    follows.resize(graph.size());
    for (NodeId id : order)
      noteLateReads(id);
  }

private:
  void noteAlias(NodeId id) {
    const Node &node = graph[id];
    std::optional<Slot> output = node.outputSlot(0);
    bool isReference = output && output->argument->is_ref();
    if (isReference && node.inputs.empty())
      aliases[id] = {id, false};
    if (node.inputs.empty() || !aliases.contains(node.inputs[0].node))
      return;
    Alias source = aliases[node.inputs[0].node];
    if (node.is(Trait::ForwardsInput))
      aliases[id] = {source.variable, source.isRead || !isReference};
    else if (isReference && node.is(Trait::WritesVariable))
      aliases[id] = source;
  }

  void noteWrites(NodeId id) {
    if (!graph[id].is(Trait::WritesVariable))
      return;
    for (Port input : graph[id].inputs)
      if (auto alias = aliases.find(input.node); alias != aliases.end() && !alias->second.isRead) {
        writesTo[alias->second.variable].push_back(writeCount);
        writesBy[id].push_back(writeCount++);
      }
  }

  void noteLateReads(NodeId id) {
    Node &node = graph[id];
    for (NodeId dependency : node.dependencies())
      follows[id] |= follows[dependency];
    follows[id].resize(writeCount);
    if (node.role == Role::Plain || (node.role == Role::Switch && !isLoopSwitch(graph, node)))
      for (auto [position, input] : enumerate(node.inputs))
        if (isStale(input.node, id))
          node.lateReads.emplace_back(position, aliases[input.node].variable);
    for (unsigned write : writesBy.lookup(id))
      follows[id].set(write);
  }

  /// Whether a write lies between a read and its user. An earlier iteration may have one.
  bool isStale(NodeId read, NodeId user) const {
    auto alias = aliases.find(read);
    return alias != aliases.end() && alias->second.isRead &&
           any_of(writesTo.lookup(alias->second.variable), [&](unsigned write) {
             return graph[read].role == Role::Enter ||
                    (follows[user][write] && !follows[read][write]);
           });
  }

  FlatGraph &graph;
  DenseMap<NodeId, Alias> aliases;
  /// Writes are numbered, and listed by their variable and by their node.
  unsigned writeCount = 0;
  DenseMap<NodeId, SmallVector<unsigned>> writesTo, writesBy;
  /// For each node, the writes that are over when it is.
  std::vector<BitVector> follows;
};

} // namespace

void findLateReads(FlatGraph &graph, ArrayRef<NodeId> order) { AliasFinder(graph).run(order); }

} // namespace tfaot::importer
