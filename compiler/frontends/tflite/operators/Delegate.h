// Lowering an operator as the TensorFlow op that means the same.

#pragma once

#include "compiler/frontends/tflite/operators/Operands.h"
#include "compiler/lowering/OpTable.h"

namespace tfaot::tflite {

using Attributes = llvm::ArrayRef<mlir::NamedAttribute>;

mlir::NamedAttribute integerAttribute(llvm::StringRef name, int64_t value);
mlir::NamedAttribute boolAttribute(llvm::StringRef name, bool value);
mlir::NamedAttribute typeAttribute(llvm::StringRef name, DType dtype);

Edges inputsOf(const Node &node);
Tensor int32Scalar(int64_t value);

/// The op `kind` sees the operator's options as its attributes, and `more`.
Results delegate(const Node &node, llvm::StringRef kind, llvm::ArrayRef<Edge> inputs,
                 Attributes more = {});
/// The same, for an op with one real result.
Tensor compute(const Node &node, llvm::StringRef kind, llvm::ArrayRef<Edge> inputs,
               Attributes more = {});

/// What an operator does with a quantized input.
enum class OnQuantized : uint8_t {
  /// It only moves or orders the integers, and the result has their scale.
  UsesIntegers,
  Refuses
};

/// Adds an operator that has the inputs of the op `kind`.
void addEquivalent(OpTable &ops, llvm::StringRef name, llvm::StringRef kind,
                   OnQuantized onQuantized,
                   llvm::SmallVector<mlir::NamedAttribute> (*attributes)(const Node &) = nullptr);

/// Adds one that is the op `kind`, unless its first input is quantized.
void addQuantizable(OpTable &ops, llvm::StringRef name, llvm::StringRef kind, Lowering quantized);

} // namespace tfaot::tflite
