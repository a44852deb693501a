#pragma once

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "dialects/host/HostDialect.h.inc"
#include "dialects/host/HostEnums.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/host/HostTypes.h.inc"
#define GET_OP_CLASSES
#include "dialects/host/HostOps.h.inc"

namespace tfaot::host {

/// Buffers start on a cache line, and at the base alignment of every OpenCL device.
constexpr int64_t kBufferAlignment = 128;

/// The least that OpenCL promises for one allocation.
constexpr int64_t kGpuSegmentBytes = int64_t{128} << 20;

/// The functions of the signatures, in order.
llvm::SmallVector<mlir::func::FuncOp> entriesOf(mlir::ModuleOp module);

/// The results of a loop or a branch, and the arguments of its regions.
llvm::SmallVector<mlir::Value> valuesDefinedBy(mlir::Operation *op);

} // namespace tfaot::host
