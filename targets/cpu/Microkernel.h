// The GEMM microkernel: the innermost loop, which holds a tile of accumulators in registers. The
// tile is a few rows by a few vectors of columns.

#pragma once

#include "targets/cpu/Prefetch.h"
#include "targets/cpu/Schedules.h"

namespace tfaot {

struct Microkernel {
  /// The best for these sizes.
  static Microkernel choose(int64_t allRows, int64_t allColumns, int64_t elementBytes,
                            int64_t maxRows, int64_t maxVectors, const CpuTarget &target);
  /// The same, up to the size of `largest`, where `temporaries` hold the products in flight.
  static Microkernel chooseWithin(const Microkernel &largest, int64_t temporaries, int64_t allRows,
                                  int64_t allColumns, const CpuTarget &target);

  static Microkernel of(codegen::MicrokernelAttr attribute) {
    return {attribute.getLanes(), attribute.getVectors(), attribute.getRows()};
  }
  codegen::MicrokernelAttr toAttribute(mlir::MLIRContext *context) const {
    return codegen::MicrokernelAttr::get(context, rows, vectors, lanes);
  }

  int64_t columns() const { return vectors * lanes; }
  /// The issue slots that one term takes over all tiles.
  double cost(int64_t allRows, int64_t allColumns, const CpuTarget &target) const;

  /// The minimum number of rows that keep the multipliers busy.
  int64_t lowRows() const;

  /// Covers `count` rows with whole tiles, and what is left over with lower ones. If not constant,
  /// `count` differs from `like` by a multiple of `rows`. A low tile may reach past the end, and
  /// has fewer `active` rows then.
  void forTiles(
      const Index &count, const Index &like,
      llvm::function_ref<void(const Index &first, int64_t height, const Index &active)> body) const;

  /// The accumulators of `height` rows: zeros if `isFirst`, and otherwise those that were stored.
  Exprs resume(const Expr &isFirst, const Pointer &stored, int64_t height) const;
  void store(Carried accumulators, const Pointer &to) const;

  /// Like `forRange` from 0, and unrolled where that pays.
  Exprs forTerms(const Index &terms, Carried accumulators, llvm::ArrayRef<Stream> ahead,
                 llvm::function_ref<Exprs(const Index &, Carried)> body) const;
  using OperandLoader = llvm::function_ref<Expr(int64_t)>;
  /// Adds `left(row) * right(vector)` to each accumulator.
  Exprs multiply(Carried accumulators, OperandLoader left, OperandLoader right,
                 llvm::function_ref<Expr(Expr, Expr, Expr)> multiplyAdd = mulAdd) const;

  int64_t lanes, vectors, rows;
};

/// How much of `all` is in the piece that starts at `first`, when it is cut into pieces of `size`.
Index pieceOf(const Index &all, const Index &first, const Index &size);

/// Whether a GEMM's microkernel loads its right operand from the packed weights. Otherwise each
/// task first copies it to a buffer, and so widens narrow weights once for all its rows.
bool loadsPanelsInPlace(prim::ContractOp op);

/// Where a packed contraction has its right operand.
Pointer panelAt(prim::ContractOp op, Indices parallel, Indices reduced);

/// The same pointer, in a register. LLVM's strength reduction would otherwise move the arithmetic
/// that found it, divisions and all, into the innermost loop.
Pointer pinned(const Pointer &pointer);

} // namespace tfaot
