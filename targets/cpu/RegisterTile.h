// The innermost loop of every product: a few rows by a few vectors of sums, held in registers.

#pragma once

#include "targets/cpu/Schedules.h"

namespace tfaot {

struct RegisterTile {
  /// The best for these sizes.
  static RegisterTile choose(int64_t allRows, int64_t allColumns, int64_t elementBytes,
                             int64_t mostRows, int64_t mostVectors, const CpuTarget &target);

  int64_t columns() const { return vectors * lanes; }
  /// The issue slots that one term takes over all tiles.
  double cost(int64_t allRows, int64_t allColumns) const;

  /// Covers `count` rows with whole tiles, and what is left over with lower ones. If not constant,
  /// `count` differs from `like` by a multiple of `rows`.
  void forTiles(const Index &count, const Index &like,
                llvm::function_ref<void(const Index &first, int64_t height)> body) const;

  /// The sums of `height` rows: zeros if `isFirst`, and otherwise those that were stored.
  Exprs resume(const Expr &isFirst, const Pointer &stored, int64_t height) const;
  void store(Carried sums, const Pointer &to) const;

  /// Adds `left(row) * right[vector]` to each sum.
  Exprs multiply(Carried sums, llvm::function_ref<Expr(int64_t row)> left, Carried right) const;

  int64_t lanes, vectors, rows;
};

/// The columns that one register tile covers.
class Strip {
public:
  Strip(const RegisterTile &tile, Index allColumns, const Index &number)
      : tile(tile), allColumns(std::move(allColumns)), firstVector(number * tile.vectors) {}

  /// Vectors past the edge repeat the last one, and their sums are dropped.
  Index columnOf(const Index &vector) const;
  /// The lanes of that vector which are columns.
  Lanes lanesOf(const Index &vector) const;
  /// Whether `finish` is short enough to be written out for each vector.
  bool unrollsFinish(prim::ContractOp op) const;

  /// Finishes one row of `op` from its sums. `row` has its parallel indices, with any column.
  void finish(prim::ContractOp op, const CpuKernel &kernel, Indices row, const Pointer &sums) const;
  /// The same from registers, if it `unrollsFinish`.
  void finish(prim::ContractOp op, const CpuKernel &kernel, Indices row, Carried sums) const;

private:
  void finishVector(prim::ContractOp op, const CpuKernel &kernel, Indices row, const Index &vector,
                    const Lanes &lanes, const Expr &sum) const;
  bool isWhole() const { return (allColumns % tile.columns()).is(0); }

  RegisterTile tile;
  Index allColumns, firstVector;
};

/// Where a packed contraction has its right factor.
Pointer panelAt(prim::ContractOp op, Indices parallel, Indices reduced);

/// The same pointer, in a register. LLVM's strength reduction would otherwise move the arithmetic
/// that found it, divisions and all, into the innermost loop.
Pointer pinned(const Pointer &pointer);

/// Starts to fetch a line into the second-level cache. Any address will do.
void prefetch(const Pointer &line);

} // namespace tfaot
