// What a graph's prints show. A print never keeps a model from compiling, nor gives it another
// input.

#pragma once

#include "compiler/frontends/tensorflow/graph/FlatGraph.h"

namespace tfaot::importer {

/// Rewrites each print among the `needed` nodes to take its numbers directly, with the texts around
/// them in `kPrintedTextsAttr`. A value that cannot be computed from `inputs` becomes a question
/// mark. Returns whether there was any print, in which case the graph must be pruned again.
bool choosePrinted(FlatGraph &graph, llvm::ArrayRef<NodeId> needed, llvm::ArrayRef<NodeId> inputs);

} // namespace tfaot::importer
