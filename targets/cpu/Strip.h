// The columns that one register tile covers, and how their sums become elements.

#pragma once

#include "targets/cpu/RegisterTile.h"

namespace tfaot {

class Strip {
public:
  Strip(const RegisterTile &tile, Index allColumns, const Index &number)
      : tile(tile), allColumns(std::move(allColumns)), firstVector(number * tile.vectors) {}

  const RegisterTile &registers() const { return tile; }
  /// Vectors past the edge repeat the last one, and their sums are dropped.
  Index columnOf(const Index &vector) const;
  /// The lanes of that vector which are columns.
  Lanes lanesOf(const Index &vector) const;

  /// One vector of the right factor of `op`.
  Expr rightAt(prim::ContractOp op, const CpuKernel &kernel, const Index &batch,
               const Index &vector, Indices reduced) const;

  /// Whether `epilogue` is short enough to be written out for each sum of a tile.
  bool unrollsEpilogue(prim::ContractOp op) const;
  /// Finishes rows of `op`, given by their parallel indices with any column, from their sums.
  void emitEpilogue(prim::ContractOp op, const CpuKernel &kernel, const Index &rows,
                    llvm::function_ref<Shape(const Index &)> rowAt, const Pointer &sums) const;
  /// The same from registers, for a strip that has no edge.
  void emitEpilogue(prim::ContractOp op, const CpuKernel &kernel, llvm::ArrayRef<Shape> rows,
                    Carried sums) const;

private:
  void finishVector(prim::ContractOp op, const CpuKernel &kernel, Indices row, const Index &vector,
                    const Lanes &lanes, const Expr &sum) const;
  bool isWhole() const { return (allColumns % tile.columns()).is(0); }

  RegisterTile tile;
  Index allColumns, firstVector;
};

} // namespace tfaot
