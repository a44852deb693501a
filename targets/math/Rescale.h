#pragma once

#include "dialects/prim/Prim.h"
#include "targets/math/ExpandMath.h"

namespace tfaot {

/// Replaces `op` by integer arithmetic.
void expandRescale(prim::RescaleOp op, NativeMath native);

} // namespace tfaot
