// What a filter's weights say about the rewrites that its sums can bear. A filter is the weights of
// one output channel. The answers are primitives, so they serve for constants and at run time.

#pragma once

#include "targets/kernel/SlidingWindow.h"

namespace tfaot {

using FilterWeight = llvm::function_ref<Expr(Indices filter, Indices term)>;

/// Whether any filter that is not all zeros has so few bits that it sums integers exactly.
Tensor hasExactFilter(Indices filters, Indices terms, FilterWeight weight);

/// Whether Winograd's algorithm gives what the direct sum does, up to its usual rounding.
Tensor suitsWinograd(prim::ContractOp op, const SlidingWindow &window);

} // namespace tfaot
