// How a signature may be called. The importer says so in attributes, and its function keeps them.

#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tfaot {

/// The names of the inputs and outputs that have a position, in that order.
constexpr llvm::StringLiteral kInputOrderAttr = "graph.input_order";
constexpr llvm::StringLiteral kOutputOrderAttr = "graph.output_order";
/// The names of a function's fetches that yield no tensor.
constexpr llvm::StringLiteral kOperationsAttr = "graph.operations";
/// Marks the argument that seeds the random ops which have no seed of their own.
constexpr llvm::StringLiteral kSeedAttr = "graph.seed";

/// A subgraph is the nodes that the same fetches need. This gives a node's, unless all need it.
constexpr llvm::StringLiteral kSubgraphAttr = "graph.subgraph";
/// These are as the manifest's fields, but a signature has its fetches in the order of its yield.
constexpr llvm::StringLiteral kSubgraphNeedsAttr = "graph.subgraph_needs";
constexpr llvm::StringLiteral kInputSubgraphsAttr = "graph.input_subgraphs";
constexpr llvm::StringLiteral kFetchSubgraphsAttr = "graph.fetch_subgraphs";

/// Marks a partial program, and gives the number of its signature. They follow all whole ones.
constexpr llvm::StringLiteral kPartialOfAttr = "graph.partial_of";
/// As the fields of the manifest's `PartialProgram`. The problem is on the whole function.
constexpr llvm::StringLiteral kSkipsAttr = "graph.skips";
constexpr llvm::StringLiteral kVariableSubgraphsAttr = "graph.variable_subgraphs";
constexpr llvm::StringLiteral kPartialProblemAttr = "graph.partial_problem";

void setNames(mlir::Operation *op, llvm::StringRef attribute, llvm::ArrayRef<std::string> names);
/// Empty if the attribute is absent.
llvm::SmallVector<llvm::StringRef> getNames(mlir::Operation *op, llvm::StringRef attribute);

void setNumbers(mlir::Operation *op, llvm::StringRef attribute, llvm::ArrayRef<int32_t> numbers);
/// Empty if the attribute is absent.
llvm::ArrayRef<int32_t> getNumbers(mlir::Operation *op, llvm::StringRef attribute);

/// Null if the function takes none.
mlir::BlockArgument findSeed(mlir::func::FuncOp function);

} // namespace tfaot
