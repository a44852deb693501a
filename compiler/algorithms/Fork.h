// Forks: host branches between the serial and the parallel form of an algorithm.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// Builds one form, and returns its results.
using Form = llvm::function_ref<llvm::SmallVector<Tensor>()>;

/// The results of an algorithm on `lines` of `length` items each. The serial form takes a line for
/// each point. The parallel one runs only on a GPU, where there are few lines and they are long; it
/// may count on some items, and on twice their number fitting int32. See `prim.fork`.
llvm::SmallVector<Tensor> serialOrParallel(Indices lines, const Index &length, Form serialForm,
                                           Form parallelForm);
Tensor serialOrParallel(Indices lines, const Index &length, llvm::function_ref<Tensor()> serialForm,
                        llvm::function_ref<Tensor()> parallelForm);

/// A plain branch of the host between two ways to one result, on every device.
Tensor eitherForm(const Expr &condition, llvm::function_ref<Tensor()> whenTrue,
                  llvm::function_ref<Tensor()> whenFalse);

/// A fork that depends only on the kind of device. Tables that a form makes are folded.
Tensor onCpuOrGpu(llvm::function_ref<Tensor()> cpuForm, llvm::function_ref<Tensor()> gpuForm);

/// A host loop with an iteration for each of the spans `first`, `first * growth`... that is less
/// than `size`. Both are powers of 2. Each iteration hands the next a tensor of unchanging shape.
Tensor forGrowingSpans(int64_t first, int64_t growth, const Index &size, const Tensor &initial,
                       llvm::function_ref<Tensor(const Index &span, const Tensor &)> iteration);

} // namespace tfaot
