#pragma once

#include "dialects/graph/Graph.h"

namespace tfaot {

/// The gradient of a broadcast is a Sum over the axes that BroadcastGradientArgs lists, and with
/// dynamic shapes that list is known only at run time. Gives each such Sum the operand's shape and
/// the other's as inputs 2 and 3, if it keeps its dimensions or nothing can tell that it does not.
void tieGradientSums(graph::SignatureOp signature);

} // namespace tfaot
