// Tests of a convolution's weights, which say whether a rewrite keeps it accurate. A filter is the
// weights of one output channel. The tests are primitives, so they work on constants and at run
// time.

#pragma once

#include "targets/kernel/SlidingWindow.h"

namespace tfaot {

using FilterWeight = llvm::function_ref<Expr(Indices filter, Indices term)>;

/// Whether any filter that is not all zeros has so few bits that it sums integers exactly.
Tensor hasExactFilter(Indices filters, Indices terms, FilterWeight weight);

/// Whether Winograd's algorithm gives what the direct sum does, up to its usual rounding.
Tensor suitsWinograd(prim::ContractOp op, const SlidingWindow &window);

} // namespace tfaot
