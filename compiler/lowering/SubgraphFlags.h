// A partial program takes a flag for each subgraph, and skips those that the run does not need.

#pragma once

#include "compiler/lowering/Path.h"
#include "dialects/expr/Tensor.h"

namespace tfaot {

class SubgraphFlags {
public:
  /// For a whole program, in which everything is always needed.
  SubgraphFlags() = default;
  /// Adds the argument to `function`, and reads it.
  SubgraphFlags(graph::SignatureOp signature, mlir::func::FuncOp function);

  /// `op` is of the graph, or null.
  Path whereNeeded(mlir::Operation *op) const;
  Path whereFetched(size_t fetch) const;
  bool runsWheneverInputIsNeeded(mlir::Block *block, size_t input) const;

  /// Notes on the lowered function what the runtime must know of it.
  void finish(mlir::func::FuncOp function, size_t variableCount) const;

private:
  /// The subgraph whose flag alone decides a branch of the function's body, or -1.
  int32_t subgraphOfBranch(mlir::Operation *op) const;
  int32_t dropCopyOfVariable(mlir::Value next, size_t variable) const;

  llvm::ArrayRef<int32_t> ofInputs, ofFetches;
  Exprs flags;
  llvm::DenseMap<mlir::Value, int32_t> numbers;
};

} // namespace tfaot
