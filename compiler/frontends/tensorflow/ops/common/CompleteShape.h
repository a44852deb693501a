// The -1 in the shape of a reshape.

#pragma once

#include "compiler/lowering/Node.h"

namespace tfaot {

/// `asked`, with any -1 replaced so that it has as many elements as `old`. Which size is -1 may be
/// known only at run time.
Shape completedShape(const Node &node, Indices old, Indices asked);

} // namespace tfaot
