#pragma once

#include "compiler/frontends/tensorflow/graph/FlatGraph.h"

namespace tfaot::importer {

/// For each node, the tensors whose deadness reaches it through control edges.
using Guards = std::vector<llvm::SmallVector<Port, 0>>;

/// Finds the guards of the nodes in `order`, whose frames are well formed, and marks them as used.
Guards findGuards(FlatGraph &graph, llvm::ArrayRef<NodeId> order);

} // namespace tfaot::importer
