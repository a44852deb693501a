// Splits a signature by which of its fetches need each node, so that a run can leave out what
// TensorFlow would prune. However many fetches there are, each node is in one subgraph.

#pragma once

#include "compiler/frontends/tensorflow/graph/FlatGraph.h"

#include "llvm/ADT/SetVector.h"

namespace tfaot::importer {

struct Subgraphs {
  /// For each subgraph, those that it depends on. They have higher numbers.
  std::vector<llvm::SmallSetVector<int32_t, 2>> needs;
  std::vector<int32_t> ofNode, ofFetch;
  /// The one that all fetches need, or -1.
  int32_t common = -1;
};

/// `order` is what `prune` returns for `fetches`.
Subgraphs findSubgraphs(const FlatGraph &graph, llvm::ArrayRef<NodeId> order,
                        llvm::ArrayRef<Port> fetches);

} // namespace tfaot::importer
