#pragma once

#include "runtime/support/Format.h"

namespace tfaot::runtime {

/// A `RealWriter` that rounds exactly.
void putReal(Sink &sink, double value, char conversion, int precision);

} // namespace tfaot::runtime
