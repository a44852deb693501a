// Products of quads, which are four bytes in a 32-bit lane, in the instructions that a CPU has.

#pragma once

#include "dialects/expr/Expr.h"
#include "dialects/prim/Prim.h"
#include "targets/cpu/CpuTarget.h"

namespace tfaot {

/// A CPU that cannot multiply quads takes each in two parts: its even bytes and its odd ones, as
/// pairs of 16-bit numbers.
class DotProduct {
public:
  DotProduct(prim::ContractOp op, const CpuTarget &target, int64_t lanes);

  int64_t parts() const { return takesQuads() ? 1 : 2; }
  /// The registers that hold products on their way to an accumulator.
  int64_t temporaries() const { return takesQuads() ? 0 : (overwritesOperand ? 2 : 1); }

  Expr leftPart(const Expr &quads, int64_t part) const;
  Expr rightPart(const Expr &quads, int64_t part) const;
  /// Adds the products of two parts to `sum`.
  Expr operator()(const Expr &left, const Expr &right, const Expr &sum) const;

private:
  bool takesQuads() const {
    return instruction == DotInstruction::Vpdpbusd || instruction == DotInstruction::Sdot;
  }

  DotInstruction instruction;
  bool hasUnsignedLeft, overwritesOperand;
};

} // namespace tfaot
