#pragma once

#include "compiler/frontends/tensorflow/graph/FlatGraph.h"

#include <functional>

namespace tfaot::importer {

/// Visits nodes once each, after what they need. Going depth first finishes one operand before the
/// next is begun, which keeps few tensors alive. The stack is on the heap, as graphs can be deep.
class DepthFirstWalk {
public:
  using ListNeeds = std::function<llvm::Error(NodeId, llvm::SmallVectorImpl<NodeId> &)>;
  using Visit = std::function<llvm::Error(NodeId)>;

  DepthFirstWalk(const FlatGraph &graph, ListNeeds listNeeds, Visit visit)
      : graph(graph), listNeeds(std::move(listNeeds)), visit(std::move(visit)) {}

  /// Visits what `roots` reach and earlier calls did not. Fails on a cycle.
  llvm::Error from(llvm::ArrayRef<NodeId> roots);

private:
  const FlatGraph &graph;
  ListNeeds listNeeds;
  Visit visit;
  /// Holds every node that was begun.
  llvm::DenseMap<NodeId, bool> isFinished;
};

} // namespace tfaot::importer
