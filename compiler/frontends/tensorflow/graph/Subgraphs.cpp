#include "compiler/frontends/tensorflow/graph/Subgraphs.h"

#include "llvm/ADT/BitVector.h"

using namespace llvm;

namespace tfaot::importer {

/// For each node, the fetches that need it.
static std::vector<BitVector> findDemand(const FlatGraph &graph, ArrayRef<NodeId> order,
                                         ArrayRef<Port> fetches) {
  std::vector<BitVector> demand(graph.size(), BitVector(fetches.size()));
  for (auto [number, fetch] : enumerate(fetches))
    demand[fetch.node].set(number);
  // Users come first, so only the back edges of loops make a node return.
  for (SetVector<NodeId> pending(from_range, order); !pending.empty();) {
    NodeId id = pending.pop_back_val();
    for (NodeId dependency : graph[id].dependencies())
      if (!demand[id].subsetOf(demand[dependency])) {
        demand[dependency] |= demand[id];
        pending.insert(dependency);
      }
  }
  return demand;
}

Subgraphs findSubgraphs(const FlatGraph &graph, ArrayRef<NodeId> order, ArrayRef<Port> fetches) {
  std::vector<BitVector> demand = findDemand(graph, order, fetches);
  // A fetch counts as one more node, which nothing else needs.
  for (size_t number = 0; number < fetches.size(); ++number)
    demand.emplace_back(fetches.size()).set(number);

  // What a node depends on is needed by at least the same fetches, so this order is topological.
  auto ranked = to_vector(seq(demand.size()));
  auto counts = map_to_vector(demand, [](const BitVector &set) { return set.count(); });
  sort(ranked,
       [&](size_t a, size_t b) { return std::pair(counts[a], a) < std::pair(counts[b], b); });
  DenseMap<BitVector, int32_t> numbers;
  std::vector<int32_t> numberOf(demand.size());
  for (size_t id : ranked)
    numberOf[id] = numbers.try_emplace(demand[id], numbers.size()).first->second;

  Subgraphs subgraphs{.ofNode = ArrayRef(numberOf).take_front(graph.size()),
                      .ofFetch = ArrayRef(numberOf).drop_front(graph.size()),
                      .common = numbers.lookup_or(BitVector(fetches.size(), true), -1)};
  subgraphs.needs.resize(numbers.size());
  auto addNeed = [&](int32_t subgraph, NodeId dependency) {
    if (numberOf[dependency] != subgraph)
      subgraphs.needs[subgraph].insert(numberOf[dependency]);
  };
  for (NodeId id : order)
    for (NodeId dependency : graph[id].dependencies())
      addNeed(numberOf[id], dependency);
  for (auto [subgraph, fetch] : zip_equal(subgraphs.ofFetch, fetches))
    addNeed(subgraph, fetch.node);
  return subgraphs;
}

} // namespace tfaot::importer
