#pragma once

#include "compiler/frontends/tensorflow/FlatGraph.h"

namespace tfaot::importer {

/// Guesses what a graph is for: the nodes that nothing reads, in file order, less what only serves
/// saving, training or checking. Tolerates any damage, since the graph is not pruned yet.
std::vector<NodeId> findEnds(const FlatGraph &graph);

} // namespace tfaot::importer
