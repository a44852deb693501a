// Building a nest step by step, and asking about one. Passes use these; lowerings use Tensor.h.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// A nest with empty regions. `buildBody`, unless it is a map, and then `buildEpilogue` complete
/// it.
prim::Nest beginNest(mlir::OperationName kind, Indices extents, Indices reduction,
                     mlir::Value dest);

template <typename Op>
Op beginNest(Indices extents, Indices reduction, mlir::Value dest) {
  mlir::OperationName kind(Op::getOperationName(), builder().getContext());
  return llvm::cast<Op>(beginNest(kind, extents, reduction, dest).getOperation());
}

/// The same, with the kind and attributes of `model`.
prim::Nest beginNestLike(prim::Nest model, Indices extents, Indices reduction, mlir::Value dest);

/// `terms` takes the parallel and the reduction indices. One whose extent is 1 is the constant 0.
void buildBody(prim::Nest nest, llvm::function_ref<Exprs(Indices, Indices)> terms);
/// `epilogue` takes the parallel indices and the total, which a map does not have.
void buildEpilogue(prim::Nest nest, llvm::function_ref<Placed(Indices, const Expr &)> epilogue);

/// Builds the body of `nest` as that of `model`, which has the same axes.
void copyBody(prim::Nest nest, prim::Nest model);

/// The indices that a region of `nest` has for its parallel axes.
Shape parallelIndices(prim::Nest nest, mlir::Region &region);

/// The row-major position that `read` reads.
Index positionOf(prim::ReadOp read);

/// The same for the element that `nest`, which has a `dest`, writes.
Index positionWritten(prim::Nest nest);

/// Makes `read` read another place.
void redirect(prim::ReadOp read, mlir::Value source, Indices indices);

/// Replaces `old` by `tensor`, reshaped if need be, and erases it.
void replaceNest(prim::Nest old, mlir::Value tensor);

/// The type that a reduction or contraction accumulates in.
mlir::Type accumulatorType(prim::Nest nest);

/// The parallel axes of a contraction before the last, which is the column.
struct ContractionAxes {
  explicit ContractionAxes(prim::ContractOp op);

  /// All the parallel indices, given positions in the batch and among the rows.
  Shape indicesAt(const Index &batchPosition, const Index &row, const Index &column) const;

  llvm::SmallVector<size_t> batchAxes, rowAxes;
  Shape batchShape, rowShape;
  Index columns;
};

} // namespace tfaot
