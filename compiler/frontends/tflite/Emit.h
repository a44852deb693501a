// From subgraphs to the graph dialect. An operator becomes a node of the kind `tfl.NAME`, which
// `operators/` lowers. Control flow becomes regions.

#pragma once

#include "compiler/frontends/tflite/Boundary.h"

namespace tfaot::tflite {

llvm::Error emitSignatures(mlir::ModuleOp module, const Model &model,
                           llvm::ArrayRef<Boundary> boundaries);

} // namespace tfaot::tflite
