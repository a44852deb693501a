// Tracing small tensors as scalars. A graph does its shape arithmetic with ordinary ops; here their
// primitives are evaluated element by element, so no op needs a second, scalar form.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// Whether its shape is fixed and small enough for `hostElements`.
bool fitsOnHost(const Tensor &tensor);

/// Whether it fits, and follows from constants and shapes without waiting for a device.
bool isKnownOnHost(const Tensor &tensor);

/// Its elements in row-major order: traced if they can be, and otherwise read from the device.
Exprs hostElements(const Tensor &tensor);

/// The same tensor, remade from host scalars if it holds integers or bools that are known there.
Tensor moveToHost(const Tensor &tensor);

} // namespace tfaot
