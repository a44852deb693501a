#pragma once

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/PatternMatch.h"

namespace tfaot::prim {

/// Columns in a panel of packed weights: a cache line of floats, and a whole number of vectors on
/// every CPU.
constexpr int64_t kPanelWidth = 16;
/// The bytes in a 32-bit word, which a dot-product instruction multiplies and adds up.
constexpr int64_t kQuad = 4;

mlir::LogicalResult verifyNest(mlir::Operation *op);

} // namespace tfaot::prim

#include "dialects/prim/PrimDialect.h.inc"
#include "dialects/prim/PrimEnums.h.inc"
#include "dialects/prim/PrimInterfaces.h.inc"
#define GET_OP_CLASSES
#include "dialects/prim/PrimOps.h.inc"

namespace tfaot::prim {

/// Whether `op` is work for a device: a nest, a serial loop or a group.
bool isPrimitive(mlir::Operation *op);

/// The primitive that `op` stands in, or null if it runs on the host.
mlir::Operation *enclosingPrimitive(mlir::Operation *op);

/// Whether `op` is one of those that an `Index` is made of.
bool isIndexArithmetic(mlir::Operation *op);

YieldOp yieldOf(mlir::Region &region);

/// What `element` is an exact conversion of to a wider type, or else itself.
mlir::Value withoutWidening(mlir::Value element);

/// The read of a contraction's left operand. Null if it is computed, other than by widening a byte
/// and flipping its sign bit for `quads`.
ReadOp leftRead(ContractOp op);
/// The read of a contraction's right operand, perhaps in a narrower type. Null if it is computed.
ReadOp rightRead(ContractOp op);

/// Withdraws the promise that the right operand is read from panels.
void unpack(ContractOp op);

/// Whether a tensor of this type has one byte for each value of a byte.
bool isByteTable(mlir::Type tensor);

/// The tensor under any reshapes.
mlir::Value withoutReshapes(mlir::Value tensor);

/// The uses of a tensor and of its reshapes, other than by those reshapes.
llvm::SmallVector<mlir::OpOperand *> usesThroughReshapes(mlir::Value tensor);

/// Whether `value` is computed from `source`, which is defined in the same block.
bool dependsOn(mlir::Value value, mlir::Value source);

} // namespace tfaot::prim
