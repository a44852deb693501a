#pragma once

#include "dialects/graph/Graph.h"

namespace tfaot::graph {

/// Rewrites each `graph.if` and `graph.case` as Switch and Merge nodes. TensorFlow 1's own need
/// not nest, so that is the general form, and the only one that lowering has to know.
void expandConditionals(SignatureOp signature);

} // namespace tfaot::graph
