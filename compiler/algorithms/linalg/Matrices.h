// What the dense solvers and factorizations share. Each works on one matrix of a batch at a time.

#pragma once

#include "compiler/algorithms/Axes.h"

namespace tfaot {

inline Indices batchOf(const Tensor &matrices) { return matrices.shape().drop_back(2); }

using MatrixFormula =
    llvm::function_ref<Expr(Indices batch, const Index &row, const Index &column)>;
Tensor mapMatrices(Indices batch, const Index &rows, const Index &columns, MatrixFormula element);
Tensor identities(Indices batch, const Index &rows, const Index &columns, DType dtype);
/// For each matrix, one row of int32 that holds 0, 1, 2...
Tensor unpermuted(Indices batch, const Index &count);
Tensor transposedMatrices(const Tensor &a);
/// Matrices of one row, as vectors.
Tensor rowVectors(const Tensor &a);
/// The transpose of the first times the second, over their first `depth` rows.
Tensor columnProducts(const Tensor &a, const Tensor &b, const Index &depth);
/// `a` if it has no more columns than rows, and otherwise its transpose.
Tensor tallMatrices(const Tensor &a);
/// One of two tensors, of which the chosen one has this shape. Whether a matrix is wide may be
/// known only at run time.
Tensor eitherOf(const Expr &condition, const Tensor &a, const Tensor &b, Indices shape);
/// For each matrix, its largest magnitude, or 1 if that is 0. Dividing by it keeps squares finite.
Tensor scalesOf(const Tensor &a);

/// The Givens rotation that takes (cosine, sine) to (1, 0).
struct Rotation {
  /// The one that takes (x, y) to (`length`, 0).
  static Rotation toward(const Expr &x, const Expr &y, const Expr &length) {
    return {select(length == 0, 1, x / length), select(length == 0, 0, y / length)};
  }

  std::pair<Expr, Expr> operator()(const Expr &x, const Expr &y) const {
    return {mulAdd(cosine, x, sine * y), mulAdd(cosine, y, -sine * x)};
  }

  Expr cosine, sine;
};

/// The eigenvalue of [first coupling; coupling last] that is nearer to `last`.
Expr wilkinsonShift(const Expr &first, const Expr &coupling, const Expr &last);
/// In a serial loop, for numbers whose squares may underflow but do not overflow.
Expr hypotenuse(const Expr &x, const Expr &y);

/// From `begin` up to `end`.
struct Interval {
  Index size() const { return end - begin; }

  Index begin, end;
};

/// One matrix of a batch that a serial loop is updating. Loops over its elements are vectorized
/// along a row or, if it `isTransposed`, along a column.
struct WorkMatrix {
  Expr operator()(const Index &row, const Index &column) const;
  void set(const Index &row, const Index &column, const Expr &element) const;
  /// The same elements, so that what is written for columns serves rows too.
  WorkMatrix transposed() const { return {buffer, batch, columns, rows, !isTransposed}; }
  void swapColumns(const Index &p, const Index &q) const;
  void rotateColumns(const Index &p, const Index &q, const Rotation &rotation) const;
  using Line = llvm::function_ref<Expr(const Index &)>;
  /// Subtracts `left(row) * right(column)`. Neither may read what changes.
  void subtractProducts(const Interval &ownRows, const Interval &ownColumns, Line left,
                        Line right) const;

  Buffer buffer;
  Indices batch;
  Index rows, columns;
  bool isTransposed = false;
};

/// `serial` over the batch, with one matrix from each of `initial`.
llvm::SmallVector<Tensor> forEachMatrix(llvm::ArrayRef<Tensor> initial,
                                        llvm::function_ref<void(llvm::ArrayRef<WorkMatrix>)> body);
/// `serial` over the batch and the columns.
Tensor forEachColumn(const Tensor &initial,
                     llvm::function_ref<void(const WorkMatrix &, const Index &)> body);

/// The sum of the products of two factors, from `begin` up to `end`.
Expr dotProduct(const Expr &zero, const Index &begin, const Index &end,
                llvm::function_ref<std::pair<Expr, Expr>(Index)> factors);
/// The first position from `begin` up to `end` that has the greatest score. There must be one.
Index bestOf(const Index &begin, const Index &end, llvm::function_ref<Expr(Index)> score);
/// Orders the first `count` columns of all the matrices by falling score.
void sortColumns(llvm::ArrayRef<WorkMatrix> matrices, const Index &count,
                 llvm::function_ref<Expr(Index)> score);

} // namespace tfaot
