#pragma once

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "dialects/codegen/CodegenDialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "dialects/codegen/CodegenAttrs.h.inc"
#define GET_OP_CLASSES
#include "dialects/codegen/CodegenOps.h.inc"

namespace tfaot::codegen {

/// The schedule that was chosen for a primitive, or null.
mlir::Attribute getConfig(mlir::Operation *primitive);
void setConfig(mlir::Operation *primitive, mlir::Attribute config);
/// Removes those of all primitives under `root`, so that they are chosen again.
void clearConfigs(mlir::Operation *root);

} // namespace tfaot::codegen
