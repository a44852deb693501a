// What a lowered function remembers of its signature's inputs and outputs.

#pragma once

#include "dialects/graph/Graph.h"

namespace tfaot {

struct Port {
  llvm::StringRef name;
  DType dtype;

  /// To and from the attributes of an argument or a result.
  mlir::DictionaryAttr toAttributes(mlir::MLIRContext *context) const;
  static Port fromAttributes(mlir::DictionaryAttr attributes);
};

} // namespace tfaot
