// The one set of CPU schedules, and the loops that they are written with.

#pragma once

#include "dialects/expr/Control.h"
#include "targets/cpu/CpuTarget.h"
#include "targets/kernel/Emitter.h"

namespace tfaot {

/// The kernel that is being written.
struct CpuKernel {
  /// Runs `body` on this thread's share of the points of `shape`, which is a run of them in
  /// row-major order.
  void forShare(Indices shape, llvm::function_ref<void(Indices)> body) const;

  /// Uninitialized memory on the stack, aligned to a cache line.
  Pointer scratch(mlir::Type element, int64_t count) const;

  /// Read-only memory with at least `count` copies of a constant.
  Pointer repeated(const Expr &constant, int64_t count) const;

  /// How many elements to take at a time along an axis.
  int64_t lanesFor(mlir::Type element, const Index &extent) const;

  const CpuTarget &target;
  mlir::func::FuncOp function;
  Pointer status;
  Index part, parts;
};

/// An axis that is walked a vector at a time, in chunks that threads can share.
class VectorAxis {
public:
  using Body = llvm::function_ref<Exprs(const Index &first, const Lanes &, Carried)>;

  /// One chunk, or chunks of about `chunkElements`.
  VectorAxis(Index extent, int64_t lanes, std::optional<int64_t> chunkElements = {});

  const Index &chunks() const { return chunkCount; }
  /// Runs `body` on the whole vectors of a chunk, and in the last chunk on what is left over.
  Exprs forVectors(const Index &chunk, Carried initial, Body body) const;
  void forVectors(const Index &chunk,
                  llvm::function_ref<void(const Index &first, const Lanes &)> body) const;

private:
  Index extent;
  int64_t lanes;
  Index chunkCount = 1;
  int64_t vectorsPerChunk = 0;
};

void scheduleMap(prim::MapOp op, const CpuKernel &kernel);
/// Chooses between the two below.
void scheduleReduction(prim::ReduceOp op, const CpuKernel &kernel);
/// Vectorizes along the last reduced axis, as for the rows of a softmax.
void scheduleRowReduction(prim::ReduceOp op, const CpuKernel &kernel);
/// Vectorizes along the last parallel axis, as for pooling and depthwise convolution.
void scheduleWindow(prim::ReduceOp op, const CpuKernel &kernel);
void scheduleContraction(prim::ContractOp op, const CpuKernel &kernel);

} // namespace tfaot
