#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

using Tensors = llvm::SmallVector<Tensor, 0>;

/// A host loop of `count` iterations, for an op whose steps are kernels of their own. Each
/// iteration hands tensors of unchanging shapes to the next, and any integers in them are on the
/// device. Returns the last ones.
Tensors repeat(const Index &count, llvm::ArrayRef<Tensor> initial,
               llvm::function_ref<Tensors(const Index &, llvm::ArrayRef<Tensor>)> iteration);

} // namespace tfaot
