#pragma once

#include "dialects/support/DType.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "dialects/graph/GraphDialect.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/graph/GraphTypes.h.inc"
#define GET_OP_CLASSES
#include "dialects/graph/GraphOps.h.inc"

namespace tfaot {

/// Among the `attrs` of a node that prints: the texts before, between and after its tensors.
constexpr llvm::StringLiteral kPrintedTextsAttr = "texts";
/// Among the `attrs` of a node that only prints need. A refusal of it is no error.
constexpr llvm::StringLiteral kOnlyPrintedAttr = "only_printed";

} // namespace tfaot
