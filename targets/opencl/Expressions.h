// Types, constants and ops without regions, as OpenCL C spells them.
//
// Every integer is held in an unsigned type, where arithmetic wraps as it does in the IR, and is
// cast where an op takes it as signed.

#pragma once

#include "mlir/IR/Operation.h"

namespace tfaot::opencl {

/// A scalar or vector type. An `index` is a `uint`.
std::string typeName(mlir::Type type);

/// A constant with exactly that value and type, fit to be an operand.
std::string literal(mlir::TypedAttr constant);

/// `operand`, an integer of type `type`, as the signed number with those bits.
std::string asSigned(llvm::StringRef operand, mlir::Type type);

/// What `op` computes, to be assigned to a variable of its type. It aborts at an op that it does
/// not know, which is a bug in tfaot.
std::string expression(mlir::Operation *op, llvm::ArrayRef<std::string> operands);

} // namespace tfaot::opencl
