// Maps that only move a tensor's elements, or pad them with zeros.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// The tensor under all such views. Null if `read` itself pads with anything else.
mlir::Value viewedTensor(prim::ReadOp read);

/// Builds the source of `read` again, with `base` in the place of `viewedTensor(read)`, and `zero`
/// for padding.
Tensor sameViews(prim::ReadOp read, const Tensor &base, const Expr &zero);

} // namespace tfaot
