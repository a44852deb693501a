// The columns that one microkernel covers: their right operand, and their epilogue.

#pragma once

#include "targets/cpu/Microkernel.h"

namespace tfaot {

class Strip {
public:
  Strip(const Microkernel &tile, Index allColumns, const Index &number)
      : tile(tile), allColumns(std::move(allColumns)), firstVector(number * tile.vectors) {}

  const Microkernel &microkernel() const { return tile; }
  /// Vectors past the edge repeat the last one, and their accumulators are dropped.
  Index columnOf(const Index &vector) const;
  /// The lanes of that vector which are columns.
  Lanes lanesOf(const Index &vector) const;

  /// One vector of the right operand of `op`.
  Expr rightAt(prim::ContractOp op, const CpuKernel &kernel, const Index &batch,
               const Index &vector, Indices reduced) const;

  /// Whether `epilogue` is short enough to be written out for each accumulator of a tile.
  static bool hasShortEpilogue(prim::ContractOp op);
  bool unrollsEpilogue(prim::ContractOp op) const { return isWhole() && hasShortEpilogue(op); }
  /// Runs the epilogue on rows of `op`, which are given by their parallel indices with any column.
  void emitEpilogue(prim::ContractOp op, const CpuKernel &kernel, const Index &rows,
                    llvm::function_ref<Shape(const Index &)> rowAt,
                    const Pointer &accumulators) const;
  /// The same from registers, for a strip that has no edge.
  void emitEpilogue(prim::ContractOp op, const CpuKernel &kernel, llvm::ArrayRef<Shape> rows,
                    Carried accumulators) const;

private:
  void emitVectorEpilogue(prim::ContractOp op, const CpuKernel &kernel, Indices row,
                          const Index &vector, const Lanes &lanes, const Expr &sum) const;
  bool isWhole() const { return (allColumns % tile.columns()).is(0); }

  Microkernel tile;
  Index allColumns, firstVector;
};

} // namespace tfaot
