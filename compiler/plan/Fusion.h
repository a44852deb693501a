// What the passes that rewrite nests share.

#pragma once

#include "dialects/expr/Nests.h"
#include "dialects/expr/Replay.h"

namespace tfaot {

/// Replays a consumer with `producer`'s element computed in place of each read of it.
class Substitution : public Replay::Hooks {
public:
  /// `total` is for a producer that accumulates: its sum at the one place that is read.
  explicit Substitution(prim::Nest producer, Expr total = {}) : producer(producer), total(total) {}

  Expr read(const Access &access) override;
  void check(prim::CheckOp op, const Expr &condition) override;

private:
  Expr readOnce(const Access &access);
  Expr compute(const Access &access);

  prim::Nest producer;
  Expr total;
  /// While the producer is replayed: the guard of the read that it stands in for.
  Expr guard;
  /// Two formulas that are merged often read the same element.
  llvm::SmallVector<std::pair<Access, Expr>, 0> done;
};

size_t countOps(prim::Nest nest);
llvm::SmallVector<prim::ReadOp> readsIn(mlir::Operation *op);
llvm::SmallVector<mlir::Block *> blocksWithNests(mlir::Operation *op);
bool fitInOneKernel(prim::Nest a, prim::Nest b);
bool hasChecks(prim::Nest nest);

/// Whether something that `producer` reads is updated in place before `consumer` is done. Reading
/// it that late would force a copy of the whole tensor.
bool readsOverwritten(prim::Nest producer, prim::Nest consumer);

/// Makes `nest` write into `dest`, at the places that it yields.
void setDest(prim::Nest nest, mlir::Value dest);

/// Replaces `nest`, at which the scope stands, by a branch of the host between two ways to compute
/// it.
void replaceByBranch(prim::Nest nest, const Expr &condition,
                     llvm::function_ref<mlir::Value()> whenTrue,
                     llvm::function_ref<mlir::Value()> whenFalse);

/// Erases the reshapes of `tensor` that nothing uses, and then its primitive if that is unused too.
void eraseIfUnused(mlir::Value tensor);

/// Computes maps where they are read, in those of `consumers` that gain by it.
void inlineProducers(llvm::ArrayRef<mlir::Operation *> consumers);

} // namespace tfaot
