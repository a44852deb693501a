// The programs that calibration runs. Each rewrites the model's one function.

#pragma once

#include "compiler/quantize/Layers.h"

#include "llvm/ADT/MapVector.h"

namespace tfaot {

/// A node may have several layers.
using LayersByName = llvm::MapVector<llvm::StringRef, llvm::SmallVector<Layer, 1>>;

/// See `Probe::StackedInBatch`.
void probeStackedInputs(mlir::func::FuncOp function, bool usesBatch);

/// See `Probe::OneLayer`.
void probeLayers(mlir::func::FuncOp function, const LayersByName &layers, QuantizeMode mode);

} // namespace tfaot
