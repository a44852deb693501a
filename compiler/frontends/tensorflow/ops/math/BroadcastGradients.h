// The gradient of broadcasting: a sum along the axes that were stretched.

#pragma once

#include "compiler/lowering/Node.h"

namespace tfaot {

/// Whether this is a Sum that `tieGradientSums` has tied, over axes that depend on dynamic
/// dimensions.
bool undoesDynamicBroadcast(const Node &node);
/// Lowers such a Sum. It keeps its dimensions.
Tensor undoBroadcast(const Node &node);

} // namespace tfaot
