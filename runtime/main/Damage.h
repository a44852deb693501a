#pragma once

#include "runtime/support/Text.h"

namespace tfaot::runtime {

/// Fails if the executable is not as tfaot wrote it.
bool checkSeal(Error &error);

} // namespace tfaot::runtime
