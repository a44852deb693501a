// Maps that only move a tensor's elements, or pad them with zeros.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// Whether the views that leave elements out, such as slices, are looked through too.
enum class Views : uint8_t { All, Whole };

/// The tensor under all such views. Null if `read` itself pads with anything else.
mlir::Value viewedTensor(prim::ReadOp read, Views views = Views::All);

/// Builds the source of `read` again, with `base` in the place of `viewedTensor(read)`, and `zero`
/// for padding.
Tensor sameViews(prim::ReadOp read, const Tensor &base, const Expr &zero, Views views = Views::All);

} // namespace tfaot
