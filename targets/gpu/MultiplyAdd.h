// The innermost step of a GEMM, for plain numbers and for quads.

#pragma once

#include "dialects/expr/Expr.h"
#include "dialects/prim/Prim.h"
#include "targets/gpu/GpuTarget.h"

namespace tfaot {

class MultiplyAdd {
public:
  /// For plain numbers.
  MultiplyAdd() = default;
  MultiplyAdd(prim::ContractOp op, GpuDot dot)
      : hasQuads(op.getQuads()), hasUnsignedLeft(op.getUnsignedLeft()), dot(dot) {}

  /// Without a dot product, each byte of a quad is a step of its own.
  int64_t steps() const { return hasQuads && dot == GpuDot::None ? prim::kQuad : 1; }
  /// `right` and `sums` are vec4s.
  Expr operator()(const Expr &left, const Expr &right, const Expr &sums, int64_t step) const;

private:
  Expr dotProduct(const Expr &left, const Expr &right, const Expr &sum) const;

  bool hasQuads = false, hasUnsignedLeft = false;
  GpuDot dot = GpuDot::None;
};

} // namespace tfaot
