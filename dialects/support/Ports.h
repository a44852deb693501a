// What a lowered function remembers of its signature's inputs and outputs.

#pragma once

#include "dialects/support/DType.h"

namespace tfaot {

struct Port {
  llvm::StringRef name;
  DType dtype;
  /// Set if it is no input or output, but this variable of the state.
  std::optional<size_t> variable;
  /// An argument's variable starts as this.
  mlir::ElementsAttr initial;

  /// To and from the attributes of an argument or a result.
  mlir::DictionaryAttr toAttributes(mlir::MLIRContext *context) const;
  static Port fromAttributes(mlir::DictionaryAttr attributes);
};

/// The variable whose next value a function returns through `use`, if that is what it does.
std::optional<size_t> variableAssignedBy(mlir::OpOperand &use);

/// A module attribute that tells one model's variables from another's.
constexpr llvm::StringLiteral kFingerprintAttr = "graph.fingerprint";

} // namespace tfaot
