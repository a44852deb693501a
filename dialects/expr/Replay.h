// Evaluating a primitive's formula somewhere else. Fusion, shape tracing, outlining and every
// schedule are this one operation, and differ in what they do at a read.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// A read whose operands have been evaluated.
struct Access {
  mlir::Value source;
  Shape indices;
  /// True if the read has none.
  Expr guard;
  Expr fill;
};

/// The read as it is, in a kernel, whose tensors have no shapes to simplify it by.
Expr readFlat(const Access &access);

/// Emits the ops of one region again, with its arguments replaced. Only what is asked for is
/// emitted, and only once; indices are simplified afresh. If an argument is a vector, so is
/// whatever depends on it.
class Replay {
public:
  /// What a replay does where the formula touches the world. By default it does the same again.
  class Hooks {
  public:
    virtual ~Hooks() = default;
    virtual Expr read(const Access &access);
    virtual void check(prim::CheckOp op, const Expr &condition);
    /// What stands for a scalar from outside the region.
    virtual mlir::Value capture(mlir::Value outer) { return outer; }
    virtual Index captureIndex(mlir::Value outer) { return Index::of(capture(outer)); }
  };

  /// `total` is the last argument of a reduction's `epilogue`.
  Replay(mlir::Region &region, Indices indices, const Expr &total, Hooks &hooks);
  Replay(mlir::Region &region, Indices indices, const Expr &total = {});

  /// Gives a value of the region, so that it is not evaluated.
  void assume(mlir::Value original, const Expr &known) { values[original] = known; }

  Expr value(mlir::Value original);
  Index index(mlir::Value original);
  Access access(prim::ReadOp read);
  /// One of the values that the region yields, without its checks.
  Expr yielded(size_t number);
  /// Emits the checks, and returns all that the region yields.
  Exprs terms();
  /// The same for an `epilogue`.
  Placed result();

private:
  Expr evaluate(mlir::Operation *op);
  Expr compare(mlir::arith::CmpIOp op);
  Expr copy(mlir::Operation *op);

  mlir::Block &block;
  Hooks &hooks;
  Shape arguments;
  llvm::DenseMap<mlir::Value, Expr> values;
};

/// The indices of a `body`.
Shape joined(Indices parallel, Indices reduced);

} // namespace tfaot
