#pragma once

#include "compiler/frontends/tensorflow/graph/FlatGraph.h"

namespace tfaot::importer {

/// Guesses a graph's outputs: the nodes that nothing reads, in file order, except those that only
/// serve saving, training or checking. The graph is not pruned yet, so it may be malformed.
std::vector<NodeId> findSinks(const FlatGraph &graph);

} // namespace tfaot::importer
