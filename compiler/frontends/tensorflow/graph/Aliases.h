#pragma once

#include "compiler/frontends/tensorflow/graph/FlatGraph.h"

namespace tfaot::importer {

/// In TensorFlow 1 a variable's `read` shares its memory, so a node that waits for an update sees
/// the new value through the old tensor. Graphs rely on that, to clip or average weights after a
/// step. This fills in the `lateReads` of such nodes; all others get the value as it was read.
void findLateReads(FlatGraph &graph, llvm::ArrayRef<NodeId> order);

} // namespace tfaot::importer
