// Constant tensors. Large ones are blobs, which MLIR neither hashes nor copies.

#pragma once

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"

namespace tfaot {

/// The size of one element of `type`, which is a tensor's element type.
int64_t bytesPerElement(mlir::Type type);

/// A constant whose row-major bytes `fill` writes.
mlir::ElementsAttr makeElements(mlir::RankedTensorType type,
                                llvm::function_ref<void(llvm::MutableArrayRef<char>)> fill);

/// The bytes of a constant. One whose elements are all equal may hold just one.
llvm::ArrayRef<char> storedBytes(mlir::ElementsAttr elements);

/// The element at a row-major position, as an integer or float attribute.
mlir::TypedAttr elementAt(mlir::ElementsAttr elements, int64_t position);

/// Frees a constant's blob, if it has one. Nothing may use the constant afterwards.
void releaseElements(mlir::ElementsAttr elements);

} // namespace tfaot
