// Emits the body of a `prim.serial`, as scalar code or vectorized.

#pragma once

#include "targets/kernel/Emitter.h"

namespace tfaot {

/// Runs the loop for a point of its batch in each lane of `emitter`. The lanes lie along the last
/// axis, where `Uniformity` must allow vectors. With one lane, innermost loops may take up to
/// `loopLanes` iterations at once instead.
void emitSerial(prim::SerialOp op, Indices batch, Emitter &emitter, int64_t loopLanes = 1);

} // namespace tfaot
