// The walk over the nodes of one block.
//
// Switch and Merge need not nest, so no conditionals are reconstructed. Instead each edge has the
// path on which it is alive, each run of nodes with one path becomes a branch of the host program,
// and a Merge chooses the input that is alive.
//
// In a partial program a node also needs its subgraph's flag. That is no part of its edges' paths,
// since a node that reads them runs only if they were computed.

#pragma once

#include "compiler/lowering/Branch.h"
#include "compiler/lowering/SignatureLowering.h"

namespace tfaot {

class BlockLowering {
public:
  /// `given` is known to be taken wherever the block runs.
  BlockLowering(SignatureLowering &signature, Path given)
      : signature(signature), given(std::move(given)) {}

  /// Returns what the block yields. An edge that is never alive is unusable.
  Edges run(mlir::Block &block, llvm::ArrayRef<Edge> arguments);

private:
  /// The run of nodes that is being lowered.
  struct Run {
    Path path;
    Branch branch;
    Edges resourcesBefore;
    llvm::SmallVector<mlir::Value> defined;
  };
  struct Predicate {
    /// Where the value is valid.
    Path path;
    Expr value;
  };

  void lower(mlir::Operation *op);
  void lowerSwitch(graph::NodeOp op, const Path &path);
  void lowerMerge(graph::NodeOp op);
  Expr predicateOf(graph::NodeOp op);
  Results lowerWork(mlir::Operation *op, Path path);
  bool lowerUnlessItFails(mlir::Operation *op, const Path &path, Results &results);
  Results lowerOrLeaveUnusable(graph::NodeOp op);
  Results lowerNode(graph::NodeOp op);
  Edge yield(mlir::OpOperand &use);

  Path pathOf(mlir::ValueRange values) const;
  /// Where `op` runs, if its inputs are alive on `path`.
  Path whereNeeded(mlir::Operation *op, Path path) const;
  Edges edgesOf(mlir::ValueRange values) const;
  void define(mlir::Value value, Edge edge, const Path &path);

  /// Returns a builder for the work of `op`, which runs on `path`.
  mlir::OpBuilder enter(const Path &path, mlir::Operation *op);
  /// Ends the run before `next`, and passes out what that and later ops need.
  void endRun(mlir::Operation *next);

  SignatureLowering &signature;
  Path given;
  std::optional<Run> current;
  llvm::DenseMap<mlir::Value, Predicate> predicates;
};

} // namespace tfaot
