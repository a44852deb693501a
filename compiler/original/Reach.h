#pragma once

#include "compiler/import/FlatGraph.h"
#include "compiler/import/FunctionBody.h"
#include "compiler/import/TensorInfo.h"

#include "llvm/ADT/BitVector.h"

namespace tfaot::importer {

/// The nodes that TensorFlow would run to fetch these tensors. It goes no further than a tensor
/// that is fed.
inline llvm::BitVector reach(const FlatGraph &graph, llvm::ArrayRef<Port> fetches,
                             llvm::function_ref<bool(Port)> isFed) {
  llvm::BitVector reached(graph.size());
  for (llvm::SmallVector<Port> pending(fetches); !pending.empty();) {
    Port port = pending.pop_back_val();
    if (isFed(port) || reached[port.node])
      continue;
    reached.set(port.node);
    for (llvm::StringRef spelling : graph[port.node].def->input())
      if (std::optional<Port> input = graph.find(spelling))
        pending.push_back(*input);
  }
  return reached;
}

/// Whether a variable may change because of the node. A function changes only those it is passed.
inline bool mayUpdate(const FlatGraph &graph, const Node &node) {
  auto isVariable = [&](llvm::StringRef spelling) {
    std::optional<Port> input = graph.find(spelling);
    return input && peekAtTensor(graph[input->node], input->index).first == proto::DT_RESOURCE;
  };
  bool onlyReads = llvm::is_contained({"ReadVariableOp", "ResourceGather", "ResourceGatherNd",
                                       "VariableShape", "Identity", "Switch", "Enter"},
                                      node.op());
  return changesVariable(node.op()) || (!onlyReads && llvm::any_of(node.def->input(), isVariable));
}

} // namespace tfaot::importer
