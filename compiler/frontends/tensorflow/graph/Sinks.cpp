#include "compiler/frontends/tensorflow/graph/Sinks.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tfaot::importer {
namespace {

/// The name scopes in which TensorFlow builds its bookkeeping out of ordinary ops.
constexpr StringLiteral kBookkeepingScopes = "save Initializer report_uninitialized_variables";

/// Whether the node lies in one of `scopes`, or in a numbered copy such as `save_1`.
bool isInScope(const Node &node, StringRef scopes) {
  auto [path, leaf] = node.name().rsplit('/');
  return !leaf.empty() && any_of(split(path, '/'), [&](StringRef scope) {
    return is_contained(split(scopes, ' '), scope.rtrim("_0123456789"));
  });
}

/// An observer reads tensors that would otherwise be sinks.
bool isObserver(const Node &node) {
  return node.is(Trait::Summary) || isInScope(node, "gradients gradient_tape");
}

bool isBookkeeping(const Node &node) {
  return isObserver(node) || isInScope(node, kBookkeepingScopes) || node.is(Trait::Bookkeeping) ||
         node.countOutputs() == 0;
}

using Users = std::vector<SmallVector<NodeId, 2>>;
using Predicate = function_ref<bool(const Node &)>;

Users findUsers(const FlatGraph &graph) {
  Users users(graph.size());
  for (NodeId id : graph.ids())
    if (!isObserver(graph[id]))
      for (StringRef spelling : graph[id].def->input())
        if (std::optional<Port> port = graph.find(spelling))
          users[graph.afterCuts(*port).node].push_back(id);
  return users;
}

/// The sources, and what they reach without entering a barrier.
BitVector downstream(const FlatGraph &graph, const Users &users, Predicate isSource,
                     Predicate isBarrier) {
  BitVector reached(graph.size());
  auto pending = filter_to_vector(graph.ids(), [&](NodeId id) { return isSource(graph[id]); });
  while (!pending.empty()) {
    NodeId id = pending.pop_back_val();
    if (reached[id] || isBarrier(graph[id]))
      continue;
    reached.set(id);
    append_range(pending, users[id]);
  }
  return reached;
}

} // namespace

std::vector<NodeId> findSinks(const FlatGraph &graph) {
  Users users = findUsers(graph);
  BitVector dependsOnInput = downstream(
      graph, users, [](const Node &node) { return node.is(Trait::Feedable); },
      [](const Node &) { return false; });
  BitVector isInControlFlow = downstream(
      graph, users,
      [](const Node &node) { return node.role == Role::Enter || node.role == Role::Switch; },
      [](const Node &node) { return node.role == Role::Merge || node.role == Role::Exit; });

  // Freezing leaves constants and unused loop results behind. They count if there is nothing else.
  std::vector<NodeId> sinks;
  std::vector<NodeId> leftovers;
  for (NodeId id : graph.ids()) {
    const Node &node = graph[id];
    if (!users[id].empty() || graph.isCut(id) || graph.isReplacement(id) || isInControlFlow[id] ||
        isBookkeeping(node) || node.is(Trait::Feedable))
      continue;
    (dependsOnInput[id] && node.role != Role::Exit ? sinks : leftovers).push_back(id);
  }
  if (!sinks.empty())
    return sinks;
  auto isConst = [&](NodeId id) { return graph[id].op() == "Const"; };
  if (!all_of(leftovers, isConst))
    erase_if(leftovers, isConst);
  return leftovers;
}

} // namespace tfaot::importer
