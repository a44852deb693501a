#pragma once

#include "compiler/frontends/tensorflow/graph/FlatGraph.h"

namespace tfaot::importer {

/// Returns the nodes that `outputs` need, each after its inputs and control inputs, but for the
/// back edges of loops. Links and checks those nodes, and looks at no other.
llvm::Expected<std::vector<NodeId>> prune(FlatGraph &graph, llvm::ArrayRef<Port> outputs);

} // namespace tfaot::importer
