// Sorting, and searching what is sorted.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// Whether, in one line, the item at the first int32 position belongs after that at the second. It
/// must be a strict total order, so no two positions may be tied.
using IsLater = llvm::function_ref<Expr(Indices line, const Expr &, const Expr &)>;

/// For each line, the int32 positions of the first `count` of `size` items, in order.
Tensor sortPositions(Indices lines, const Index &count, const Index &size, IsLater isLater);

/// The serial form of `sortPositions`.
Tensor heapSort(Indices lines, const Index &count, const Index &size, IsLater isLater);
/// The parallel form of `sortPositions`, for use within the parallel form of another algorithm.
Tensor mergeSort(Indices lines, const Index &count, const Index &size, IsLater isLater);

/// In a serial loop: at how many of `size` positions a test holds, as a `dtype`. It must hold for
/// the first few and for no others.
Expr bisect(const Index &size, DType dtype, llvm::function_ref<Expr(const Index &)> holds);

/// Whether, in one line, the item at the first position belongs before that at the second.
using Precedes = llvm::function_ref<Expr(Indices line, const Index &, const Index &)>;

/// For each line, the int32 positions of the first `count` of `size` items. Ties keep their order.
Tensor firstInOrder(Indices lines, const Index &count, const Index &size, Precedes precedes);

/// For each point of `shape`, at how many of `size` positions a test holds. It must hold for the
/// first few and for no others. The counts are int64.
Tensor partitionPoints(Indices shape, const Index &size,
                       llvm::function_ref<Expr(Indices, const Index &)> holds);
/// The same along one axis, where no count is less than the one before it.
Tensor risingPartitionPoints(const Index &count, const Index &size,
                             llvm::function_ref<Expr(Indices, const Index &)> holds);

} // namespace tfaot
