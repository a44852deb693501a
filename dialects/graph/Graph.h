#pragma once

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "dialects/graph/GraphDialect.h.inc"
#include "dialects/graph/GraphEnums.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/graph/GraphTypes.h.inc"
#define GET_OP_CLASSES
#include "dialects/graph/GraphOps.h.inc"

namespace tfaot {

/// The type that holds one element in memory, or null if there is none. Integers lose their
/// sign, and a bool is a byte that is 0 or 1.
mlir::Type storageType(DType dtype, mlir::MLIRContext *context);

bool isFloat(DType dtype);
bool isUnsigned(DType dtype);

} // namespace tfaot
