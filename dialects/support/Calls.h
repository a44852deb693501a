// How a signature may be called. The importer says so in attributes, and its function keeps them.

#pragma once

#include "mlir/IR/Operation.h"

namespace tfaot {

/// The names of the inputs and outputs that have a position, in that order.
constexpr llvm::StringLiteral kInputOrderAttr = "graph.input_order";
constexpr llvm::StringLiteral kOutputOrderAttr = "graph.output_order";

void setNames(mlir::Operation *op, llvm::StringRef attribute, llvm::ArrayRef<std::string> names);
/// Empty if the attribute is absent.
llvm::SmallVector<llvm::StringRef> getNames(mlir::Operation *op, llvm::StringRef attribute);

} // namespace tfaot
