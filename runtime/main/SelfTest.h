// --self-test, with which users prove that their own devices agree.

#pragma once

#include "runtime/main/Bindings.h"

namespace tfaot::runtime {

/// Runs the model on every usable device, or on the one that --device names, and compares each
/// result with the CPU's. Without CPU code, the first device that works stands in for it.
tfaot_status selfTest(const Options &options, const Bindings &bindings, Error &error);

} // namespace tfaot::runtime
