#pragma once

#include "compiler/import/FlatGraph.h"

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

} // namespace tfaot::importer
