#pragma once

#include "dialects/support/DType.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "dialects/graph/GraphDialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "dialects/graph/GraphAttrs.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/graph/GraphTypes.h.inc"
#define GET_OP_CLASSES
#include "dialects/graph/GraphOps.h.inc"

namespace tfaot {

/// Among the `attrs` of a node that prints: the texts before, between and after its tensors.
constexpr llvm::StringLiteral kPrintedTextsAttr = "texts";
/// Among the `attrs` of a node that only prints need. A refusal of it is no error.
constexpr llvm::StringLiteral kOnlyPrintedAttr = "only_printed";
/// Among the `attrs` of a node with quantized tensors: a `QuantizationAttr` or `unit` for each.
constexpr llvm::StringLiteral kInputQuantizationAttr = "input_quantization";
constexpr llvm::StringLiteral kOutputQuantizationAttr = "output_quantization";
/// The same for the values inside a fused op, such as an LSTM's gates.
constexpr llvm::StringLiteral kIntermediateQuantizationAttr = "intermediate_quantization";

} // namespace tfaot
