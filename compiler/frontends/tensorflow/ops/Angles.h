// Inverse trigonometric functions.

#pragma once

#include "dialects/expr/Expr.h"

namespace tfaot {

/// The angle of the point (x, y), as C's `atan2` gives it for zeros and infinities too.
Expr arcTangent2(Expr y, Expr x);

} // namespace tfaot
